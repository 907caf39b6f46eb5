package schema

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/convert"
)

// A client keeps the objects of a class that it lacks out of its game's sight, in a
// placeholder class. That has only the position and the facing, which their riders need.

// pairUnknown returns the pair for one of the server's classes that the client lacks.
func (b *Bridge) pairUnknown(there int) Pair {
	remote, theirs := *b.Server.Classes[there].Layout, b.Server.description.Classes[there]
	remote.Fields = slices.Clone(remote.Fields)
	var kept []reflect.StructField
	for i := range remote.Fields {
		f := &remote.Fields[i]
		f.Name = strconv.Itoa(i)
		if f.Kind == layout.KindPosition || f == remote.Facing() {
			kept = append(kept, placeholderField(f.Node))
			f.Name, f.Node = kept[len(kept)-1].Name, f.Node.WithoutAxes() // so that those match by order
		}
	}
	def := b.placeholder(reflect.StructOf(kept))
	pair := Pair{Number: -1, Plan: convert.Match(&remote, def.Layout), Defaults: theirs.Defaults, Placeholder: def}
	if refusal := checkDefaults(pair.Plan, theirs.Defaults, 0); refusal != "" {
		b.note(theirs.subject(), "declared with some defaults", "absent", refusal)
	}
	return pair
}

func placeholderField(n *layout.Node) reflect.StructField {
	switch {
	case n.Kind == layout.KindPosition:
		return reflect.StructField{Name: "Pos", Type: reflect.ArrayOf(n.Length, reflect.TypeFor[float64]()), Tag: `rep:"position"`}
	case n.Kind == layout.KindAngle:
		return reflect.StructField{Name: "Yaw", Type: reflect.TypeFor[float64](), Tag: `rep:"angle"`}
	case n.StartsWithW():
		return reflect.StructField{Name: "Turn", Type: reflect.TypeFor[struct{ W, X, Y, Z float64 }](), Tag: `rep:"quat"`}
	}
	return reflect.StructField{Name: "Turn", Type: reflect.TypeFor[[4]float64](), Tag: `rep:"quat"`}
}

// placeholder returns the class whose state is a t. There are few, however many the server has.
func (b *Bridge) placeholder(t reflect.Type) *Class {
	if b.placeholders[t] == nil {
		b.placeholders[t] = &Class{Name: "unknown"}
		new(Schema).AddClass(b.placeholders[t], t, reflect.Value{})
	}
	return b.placeholders[t]
}
