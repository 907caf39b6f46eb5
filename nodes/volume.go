package nodes

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/suggest"
	"github.com/repgraph/repgraph/spatial"
)

// VolumeConfig describes a [Volume] node.
type VolumeConfig struct {
	_ [0]func()

	// Volumes are the boxes that it starts with, by name. They may overlap.
	Volumes map[string]spatial.Box
}

// A Volume node makes an actor relevant while a viewer is inside one of the
// actor's volumes, at any distance. An actor's volumes are those that contain its
// position, unless [Volume.Assign] has given it others.
type Volume struct {
	graph       *graph.Graph
	byName      map[string]*volume
	tree        spatial.Tree[*volume]
	actors      *graph.List // never gathered: it only reports moves
	memberships map[graph.Actor]*membership
	// assigned outlasts an actor's removal, which may be only for a reload.
	assigned   map[graph.Actor][]string
	configured map[string]spatial.Box
	successor  *Volume
	reach      float64
}

type volume struct {
	name string
	box  spatial.Box
	list *graph.List
}

type membership struct{ in []*volume }

// NewVolume returns a node with no actors.
func NewVolume(g *graph.Graph, config VolumeConfig) (*Volume, error) {
	n := &Volume{
		graph: g, byName: map[string]*volume{}, memberships: map[graph.Actor]*membership{},
		assigned: map[graph.Actor][]string{}, configured: maps.Clone(config.Volumes),
	}
	n.tree.Up, n.actors = g.Up(), g.NewList(graph.ListConfig{OnMove: n.place})
	for _, name := range slices.Sorted(maps.Keys(config.Volumes)) {
		if err := checkBox(name, config.Volumes[name]); err != nil {
			return nil, err
		}
		n.set(name, config.Volumes[name])
	}
	return n, nil
}

// SetVolume adds a volume, or moves the one of that name. It looks at each of
// the node's actors once.
func (n *Volume) SetVolume(name string, box spatial.Box) error {
	n = n.latest()
	if err := checkBox(name, box); err != nil {
		return err
	}
	err := n.noteChange(name)
	if err == nil {
		n.set(name, box)
	}
	return err
}

// noteChange is for the gateways, if the graph has any.
func (n *Volume) noteChange(volume string) error {
	follower, node, err := facts.In(n.graph).FollowerOf(n)
	if follower != nil {
		follower.VolumeChanges(node, volume)
	}
	return err
}

func checkBox(name string, box spatial.Box) error {
	if !box.Valid() {
		return fmt.Errorf("volume %q: %w: a box from %v to %v; use numbers within ±%g, the lower corner first",
			name, graph.ErrInvalid, box.Min, box.Max, spatial.MaxCoordinate)
	}
	return nil
}

func (n *Volume) set(name string, box spatial.Box) {
	vol := n.byName[name]
	if vol == nil {
		vol = &volume{name: name, list: n.graph.NewList(graph.ListConfig{})}
		n.byName[name] = vol
	} else {
		n.graph.RegatherIn(vol.box, 0)
	}
	vol.box = box
	n.tree.Set(vol, box)
	if across := math.Hypot(n.graph.Up().Ground(box.Max.Sub(box.Min))); across > n.reach {
		n.reach = 1.25 * across // with room to spare, for a volume that grows in every frame
	}
	for a := range n.actors.All() {
		if n.belongs(a, vol) != vol.list.Has(a) {
			n.place(a)
		}
	}
	n.graph.RegatherIn(box, 0)
}

// RemoveVolume removes a volume. Actors stay assigned to its name, and return
// to it if it is set again.
func (n *Volume) RemoveVolume(name string) error {
	n = n.latest()
	if err := n.check(name); err != nil {
		return err
	}
	err := n.noteChange(name)
	if err == nil {
		n.remove(name)
	}
	return err
}

func (n *Volume) remove(name string) {
	vol := n.byName[name]
	delete(n.byName, name)
	n.tree.Delete(vol)
	for a := range vol.list.All() {
		n.place(a)
	}
	n.graph.RegatherIn(vol.box, 0)
}

// Box returns a volume's, if there is one of that name.
func (n *Volume) Box(name string) (box spatial.Box, ok bool) {
	if vol := n.latest().byName[name]; vol != nil {
		return vol.box, true
	}
	return box, false
}

// Volumes yields the volumes in order of name.
func (n *Volume) Volumes() iter.Seq2[string, spatial.Box] {
	n = n.latest()
	return func(yield func(string, spatial.Box) bool) {
		for _, name := range slices.Sorted(maps.Keys(n.byName)) {
			if vol := n.byName[name]; vol != nil && !yield(name, vol.box) {
				return
			}
		}
	}
}

// Assign puts one of the node's actors in exactly these volumes, wherever it is.
// With none, its position decides again.
func (n *Volume) Assign(a graph.Actor, volumes ...string) error {
	n = n.latest()
	r := n.memberships[a]
	switch {
	case !n.graph.Alive(a):
		return fmt.Errorf("%v: %w", a, graph.ErrStale)
	case r == nil:
		return fmt.Errorf("%v: %w: it is not in this node; route class %q to it", a, graph.ErrInvalid, n.graph.Class(a))
	}
	for _, name := range volumes {
		if err := n.check(name); err != nil {
			return err
		}
	}
	if _, _, err := facts.In(n.graph).FollowerOf(n); err != nil {
		return err
	}
	facts.In(n.graph).NoteInNode(facts.Handle(a))
	n.assigned[a] = slices.Clone(volumes)
	n.place(a)
	return nil
}

// Assigned returns the volumes that [Volume.Assign] has given an actor.
func (n *Volume) Assigned(a graph.Actor) []string { return slices.Clone(n.latest().assigned[a]) }

// MirrorAssignment is for repgraph's own cluster, and is no part of the API. It is [Volume.Assign] for
// volumes that may have been removed, and for an actor that may not be in the node yet.
func (n *Volume) MirrorAssignment(actor facts.Handle, volumes []string) {
	a := graph.Actor(actor)
	if slices.Equal(n.assigned[a], volumes) {
		return
	}
	n.assigned[a] = volumes
	if n.memberships[a] != nil {
		n.place(a)
	}
}

func (n *Volume) check(name string) error {
	if n.byName[name] != nil {
		return nil
	}
	return fmt.Errorf("%w: there is no volume %q%s", graph.ErrUnknown, name, suggest.HintFrom(name, n.byName))
}

func (n *Volume) belongs(a graph.Actor, vol *volume) bool {
	if assigned := n.assigned[a]; len(assigned) > 0 {
		return slices.Contains(assigned, vol.name)
	}
	return vol.box.Contains(n.graph.Position(a))
}

// place brings an actor's volumes up to date.
func (n *Volume) place(a graph.Actor) {
	r, assigned := n.memberships[a], n.assigned[a]
	r.in = slices.DeleteFunc(r.in, func(vol *volume) bool {
		stays := n.byName[vol.name] == vol && n.belongs(a, vol)
		if !stays {
			vol.list.Remove(a)
		}
		return !stays
	})
	for _, name := range assigned {
		r.join(a, n.byName[name])
	}
	if at := n.graph.Position(a); len(assigned) == 0 {
		for vol := range n.tree.Search(spatial.Box{Min: at, Max: at}) {
			r.join(a, vol)
		}
	}
}

func (r *membership) join(a graph.Actor, vol *volume) {
	if vol != nil && !slices.Contains(r.in, vol) {
		r.in = append(r.in, vol)
		vol.list.Add(a)
	}
}

// Add puts an actor in the node.
func (n *Volume) Add(a graph.Actor) {
	n.actors.Add(a)
	if n.actors.Has(a) && n.memberships[a] == nil {
		n.memberships[a] = new(membership)
		n.place(a)
	}
}

// Remove takes an actor out of the node.
func (n *Volume) Remove(a graph.Actor) {
	if r := n.memberships[a]; r != nil {
		for _, vol := range r.in {
			vol.list.Remove(a)
		}
		n.actors.Remove(a)
		delete(n.memberships, a)
	}
}

func (n *Volume) holds(a graph.Actor) bool { return n.memberships[a] != nil }

// Reach implements [graph.Bounded]. It spans the largest volume that the node has had.
func (n *Volume) Reach() float64 { return n.reach }

// IsBounded implements [graph.Bounded]. An actor may be assigned to a volume at any distance.
func (n *Volume) IsBounded(a graph.Actor) bool { return len(n.assigned[a]) == 0 }

// Explain implements [graph.Explainer].
func (n *Volume) Explain(a graph.Actor) graph.Cause {
	cause := graph.Cause{Kind: graph.CauseVolume}
	if r := n.memberships[a]; r != nil {
		for _, vol := range r.in {
			cause.Names = append(cause.Names, vol.name)
		}
		slices.Sort(cause.Names)
	}
	return cause
}

// Len returns how many actors the node holds, in a volume or not.
func (n *Volume) Len() int { return len(n.memberships) }

// Gather implements [graph.Node]. A viewer within its margin of a volume's face
// could cross it unnoticed, so that connection is gathered in every frame.
func (n *Volume) Gather(v *graph.View) {
	viewers, margin, steady := v.Viewpoints(), v.Margin(), true
	for i, viewer := range viewers {
		around := surroundings(viewer, margin)
		for vol, box := range n.tree.Search(around) {
			steady = steady && box.Encloses(around)
			inside := func(viewer graph.Viewpoint) bool { return box.Contains(viewer.Position) }
			if slices.IndexFunc(viewers, inside) == i {
				v.Add(vol.list)
			}
		}
	}
	if steady {
		v.Steady()
	}
}

// Notify implements [graph.Observer].
func (n *Volume) Notify(e graph.Event) {
	if e.Kind == graph.ActorDestroyed || e.Kind == graph.ActorTornOff {
		n.Remove(e.Actor) // the graph does so only if it was routed here
		delete(n.assigned, e.Actor)
	}
}

// Close takes every actor out of the node.
func (n *Volume) Close() {
	for a := range n.assigned {
		facts.In(n.graph).NoteInNode(facts.Handle(a))
	}
	for a := range n.actors.All() {
		n.Remove(a)
	}
	clear(n.assigned)
}
