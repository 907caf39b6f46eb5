package inspect

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

// maxStateRows is how many fields and subobjects are shown at once.
const maxStateRows = 512

// A stateView has the fields of a server's object, and then of its subobjects.
type stateView struct {
	Objects []objectView `json:"objects"`
	// Partial says that there were more rows than are shown.
	Partial bool `json:"partial"`

	rows int
}

type objectView struct {
	Link   span        `json:"link"`
	Depth  int         `json:"depth"`
	Sight  sightView   `json:"sight"`
	Fields []fieldView `json:"fields"`
}

type fieldView struct {
	Name  string    `json:"name"`
	Value prose     `json:"value"`
	Sight sightView `json:"sight"`
}

// A sightView says who may see a field or a subobject.
type sightView struct {
	Rule prose `json:"rule"` // empty for everyone
	// Withheld is from the connection that the actor is explained to.
	Withheld bool `json:"withheld"`
}

func (w *world) tools() introspect.Server { return w.server.Tools(introspect.Key{}) }

// parentOf returns what a subobject is attached to, or zero for an actor.
func (w *world) parentOf(l label) replication.ID {
	if w.server == nil {
		return 0
	}
	object, _ := w.server.Actor(l.ID)
	return object.Parent().ID()
}

// maySee reports whether a connection that has an actor may also see this object of it.
func (w *world) maySee(l label, c graph.Conn) bool {
	return w.server == nil || w.tools().Describe(l.ID, c).Visible
}

// objectState returns nil in a bare graph.
func (w *world) objectState(l label, to graph.Conn) *stateView {
	if w.server == nil {
		return nil
	}
	object, _ := w.server.Actor(l.ID)
	view := new(stateView)
	view.add(w, object, to, 0)
	return view
}

func (v *stateView) hasRoom() bool {
	v.rows++
	v.Partial = v.rows > maxStateRows
	return !v.Partial
}

func (v *stateView) add(w *world, o replication.AnyActor, to graph.Conn, depth int) {
	described := w.tools().Describe(o.ID(), to)
	view := objectView{Link: w.link(described.Label), Depth: depth, Sight: w.sightView(described.Sight, to)}
	for f := range w.tools().Fields(o.ID(), to) {
		if !v.hasRoom() {
			break
		}
		var links linker
		value := formatValue(f.Value, func(id replication.ID) string { return links.mark(w.referenceLink(id)) })
		field := fieldView{f.Name, links.resolve(value), w.sightView(f.Sight, to)}
		if f.Off {
			field.Sight.Rule = plain("switched off")
		}
		view.Fields = append(view.Fields, field)
	}
	v.Objects = append(v.Objects, view)
	for sub := range o.Subobjects() {
		if !v.hasRoom() {
			break
		}
		v.add(w, sub, to, depth+1)
	}
}

func (w *world) sightView(s introspect.Sight, to graph.Conn) (view sightView) {
	// What an absentee may see is settled only once it joins.
	view.Withheld = !s.Visible && w.server.ConnOf(to) != nil
	switch {
	case len(s.Chosen) > 0:
		view.Rule = append(plain("shown to "), linksTo(s.Chosen, w.connLink)...)
	case s.Condition != "":
		view.Rule = plain("%s", s.Condition)
	}
	return view
}
