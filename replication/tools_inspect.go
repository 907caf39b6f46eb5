package replication

import (
	"iter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// This file answers what the inspector asks of a server.

// Fields implements [introspect.Server].
func (t tools) Fields(id layout.ID, to graph.Conn) iter.Seq[introspect.Field] {
	return func(yield func(introspect.Field) bool) {
		o := t.server.world.Find(id)
		if o == nil {
			return
		}
		recipient := t.recipient(o, to)
		l, visible := o.Class().Def().Layout, o.VisibleTo(recipient, new(layout.Mask))
		for i, f := range l.Fields {
			condition, on := o.FieldCondition(i)
			field := introspect.Field{
				Name: f.Name, Off: !on, Value: l.Value(i, o.State()).Interface(),
				Sight: sightOf(condition, o.ChosenForField(i), o.IsShownTo(recipient) && visible.Has(i)),
			}
			if !yield(field) {
				return
			}
		}
	}
}

func (t tools) recipient(o *store.Object, to graph.Conn) store.Recipient {
	if c := t.server.ConnOf(to); c != nil {
		return c.peer.out.Recipient(o.Root()).With(layout.Initial)
	}
	return store.Recipient{Traits: layout.Simulated | layout.Initial}
}

func sightOf(condition layout.Condition, chosen []store.Handle, visible bool) introspect.Sight {
	sight := introspect.Sight{Condition: condition.String(), Visible: visible}
	for _, handle := range chosen {
		sight.Chosen = append(sight.Chosen, graph.Conn(handle))
	}
	return sight
}

// Describe implements [introspect.Server].
func (t tools) Describe(id layout.ID, to graph.Conn) introspect.Object {
	o := t.server.world.Find(id)
	object := introspect.Object{Label: labelOf(o), Sight: introspect.Sight{Visible: true}}
	if o.Parent() != nil {
		object.Sight = sightOf(o.OwnCondition(), o.ChosenForWhole(), o.IsShownTo(t.recipient(o, to)))
	}
	return object
}

// AppendLabels implements [introspect.Server].
func (t tools) AppendLabels(labels []introspect.Label, a graph.Actor) []introspect.Label {
	if o := t.server.world.Actor(store.Handle(a)); o != nil {
		return appendLabels(labels, o)
	}
	return labels
}

func appendLabels(labels []introspect.Label, o *store.Object) []introspect.Label {
	if o.IsDying() {
		return labels
	}
	labels = append(labels, labelOf(o))
	for child := range o.Children() {
		labels = appendLabels(labels, child)
	}
	return labels
}

func labelOf(o *store.Object) introspect.Label {
	at, _ := o.Placement()
	key := o.Key()
	if saved, ok := key.(store.SavedKey); ok {
		key = saved.Value
	}
	return introspect.Label{Actor: graph.Actor(o.Root().Handle()), ID: o.ID(), Class: o.Class().Def().Name, Name: at.Name, Level: at.Level, Key: key}
}

// HasPosition implements [introspect.Server]. A class that only the graph knows counts as having one.
func (t tools) HasPosition(class string) bool {
	for _, def := range t.server.catalog.Classes {
		if def.Name == class {
			return def.Layout.HasPosition()
		}
	}
	return true
}

// Absentee implements [introspect.Server].
func (t tools) Absentee(handle graph.Conn) (identity string, pawn layout.ID, ok bool) {
	if c := t.server.absentees.byHandle[handle]; c != nil {
		return c.Peer().Identity, c.Pawn().ID(), true
	}
	return "", 0, false
}

// IsMirror implements [introspect.Server].
func (t tools) IsMirror() bool { return t.server.upstream != nil }

// PolicyRefusal implements [introspect.Server].
func (t tools) PolicyRefusal() error { return t.server.refusal }

// RefusePolicy implements [introspect.Server].
func (t tools) RefusePolicy(why error) { t.server.refusal = why }
