package tsgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/repgraph/repgraph/cmd/repgraph/outline"
	"github.com/repgraph/repgraph/internal/layout"
)

// longestTuple is the length above which an array is typed without its length.
const longestTuple = 4

// members declares fields, and nests those whose names have dots.
func (g *generator) members(fields []layout.FieldDescription, path string) (members []string) {
	for _, field := range outline.Nest(fields) {
		members = append(members, property(field.Name)+": "+g.typeOf(&field.Type, path+"."+field.Name))
	}
	return members
}

// typeOf returns the type to which the client decodes a value.
func (g *generator) typeOf(t *layout.TypeDescription, path string) string {
	t = cmp.Or(t, new(layout.TypeDescription))
	switch t.Kind {
	case "bool":
		return "boolean"
	case "int":
		if !isExact(t.Min) || !isExact(t.Max) {
			return "bigint"
		}
		return "number"
	case "float", "stepped", "angle", "ref":
		return "number"
	case "string", "name":
		return "string"
	case "bytes":
		return "Uint8Array"
	case "position", "vector", "quat":
		return vectorOf(t)
	case "struct":
		return inline(g.members(t.Fields, path))
	case "optional":
		return g.typeOf(t.Elem, path) + " | null"
	case "array", "slice":
		return sequenceOf(g.typeOf(t.Elem, path), t.Length)
	case "map", "list":
		return fmt.Sprintf("Map<%s, %s>", g.typeOf(t.Key, path), g.typeOf(t.Elem, path))
	case "time":
		return g.decoded(path, "Date")
	case "custom":
		return g.decoded(path, "Uint8Array")
	}
	g.err = cmp.Or(g.err, outline.UnknownKind(path, t.Kind))
	return "unknown"
}

// decoded returns the type of a value for which the game may give a codec.
func (g *generator) decoded(path, otherwise string) string {
	g.codecs = append(g.codecs, outline.Quote(path))
	return fmt.Sprintf("Decoded<C, %s, %s>", outline.Quote(path), otherwise)
}

// isExact reports whether a JavaScript number holds an integer and all nearer zero.
func isExact(decimal string) bool {
	n, err := strconv.ParseInt(decimal, 10, 64)
	return err == nil && -1<<53 < n && n < 1<<53
}

func vectorOf(t *layout.TypeDescription) string {
	if len(t.Axes) == 0 {
		return sequenceOf("number", t.Length)
	}
	var axes []string
	for _, axis := range t.Axes {
		axes = append(axes, property(axis)+": number")
	}
	return inline(axes)
}

func sequenceOf(elem string, length int) string {
	switch {
	case length > 0 && length <= longestTuple:
		return "[" + strings.Join(slices.Repeat([]string{elem}, length), ", ") + "]"
	case strings.HasSuffix(elem, " | null"):
		return "(" + elem + ")[]"
	}
	return elem + "[]"
}
