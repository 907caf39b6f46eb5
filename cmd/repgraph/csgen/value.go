package csgen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/repgraph/repgraph/cmd/repgraph/outline"
	"github.com/repgraph/repgraph/internal/layout"
)

// A value is a C# type, with the binder's method for it and that method's other arguments.
type value struct{ typ, method, more string }

func (v value) bind(variable string) string {
	return "b." + v.method + "(ref " + variable + v.more + ")"
}

func (v value) lambda() string { return "(ref Binder b, ref " + v.typ + " v) => " + v.bind("v") }

func plain(typ string) value { return value{typ: typ, method: "Value"} }

// valueOf takes the name of the field that has the type.
func (g *generator) valueOf(t *layout.TypeDescription, name string) value {
	t = cmp.Or(t, new(layout.TypeDescription))
	switch t.Kind {
	case "bool":
		return plain("bool")
	case "int":
		return plain(integerOf(t))
	case "float", "stepped", "angle":
		return plain(map[bool]string{true: "float", false: "double"}[t.Float == 32])
	case "string", "name":
		return plain("string")
	case "ref":
		return plain("long")
	case "bytes", "custom":
		return plain("System.ReadOnlyMemory<byte>")
	case "time":
		return plain("System.DateTimeOffset")
	case "position", "vector", "quat":
		return g.vectorOf(t)
	case "struct":
		return g.shared(name+"Value", t.Fields)
	case "optional", "array", "slice", "map", "list":
		return g.collectionOf(t, name)
	}
	g.err = cmp.Or(g.err, outline.UnknownKind(name, t.Kind))
	return plain("object")
}

func integerOf(t *layout.TypeDescription) string {
	for _, size := range []struct {
		bits int
		typ  string
	}{{32, "int"}, {64, "long"}} {
		_, errMin := strconv.ParseInt(t.Min, 10, size.bits)
		if _, errMax := strconv.ParseInt(t.Max, 10, size.bits); errMin == nil && errMax == nil {
			return size.typ
		}
	}
	return "ulong"
}

func (g *generator) vectorOf(t *layout.TypeDescription) value {
	axis, names := layout.TypeDescription{Kind: "float", Float: cmp.Or(t.Elem, t).Float}, t.Axes
	if len(names) == 0 {
		names = []string{"X", "Y", "Z", "W"}[:min(max(t.Length, 0), 4)]
	}
	var fields []layout.FieldDescription
	for _, name := range names {
		fields = append(fields, layout.FieldDescription{Name: name, Type: axis})
	}
	return g.shared(fmt.Sprint("Vec", len(names), map[bool]string{true: "f"}[axis.Float == 32]), fields)
}

func (g *generator) collectionOf(t *layout.TypeDescription, name string) value {
	elem := g.valueOf(t.Elem, name)
	switch t.Kind {
	case "optional":
		return value{"Optional<" + elem.typ + ">", "Optional", ", " + elem.lambda()}
	case "array":
		return value{"Slice<" + elem.typ + ">", "Array", fmt.Sprintf(", %d, %s", t.Length, elem.lambda())}
	case "slice":
		return value{"Slice<" + elem.typ + ">", "Slice", ", " + elem.lambda()}
	}
	key := g.valueOf(t.Key, name)
	return value{"Map<" + key.typ + ", " + elem.typ + ">", "Map", ", " + key.lambda() + ", " + elem.lambda()}
}

// shared returns one struct for all that have the same fields, so that each can be assigned to the others.
func (g *generator) shared(wanted string, fields []layout.FieldDescription) value {
	shape, _ := json.Marshal(outline.Nest(fields)) // they have come from JSON
	if g.shapes[string(shape)] == "" {
		g.shapes[string(shape)] = g.declare(wanted, fields)
	}
	return value{typ: g.shapes[string(shape)], method: "Struct"}
}

// declare writes a struct, and returns its name.
func (g *generator) declare(wanted string, fields []layout.FieldDescription) string {
	name := g.taken.add(wanted)
	var declarations, binds strings.Builder
	members := membersOf(name, "b", "v")
	for _, field := range outline.Nest(fields) {
		v, member := g.valueOf(&field.Type, field.Name), members.add(field.Name)
		fmt.Fprintf(&declarations, "public %s %s;\n", v.typ, member)
		binds.WriteString(v.bind(member) + ";\n")
	}
	g.types = append(g.types, "public partial struct "+name+" : IStruct\n"+block(declarations.String()+"\nvoid IStruct.Bind(ref Binder b)\n"+block(binds.String())))
	return name
}
