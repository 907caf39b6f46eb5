package follow

import (
	"errors"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// linkNodes tells the built-in nodes what the game has told its own of an actor, and nothing else.
func (f *Follower) linkNodes(a *actor, told []relay.NodeFacts, names translator) error {
	if len(told) == 0 && !a.links.isInNodes {
		return nil
	}
	a.links.isInNodes = len(told) > 0
	var errs []error
	for name, node := range f.graph.Nodes() {
		var own relay.NodeFacts
		if i := slices.IndexFunc(told, func(n relay.NodeFacts) bool { return n.Node == name }); i >= 0 {
			own = told[i]
		}
		switch node := node.(type) {
		case *nodes.Volume:
			node.MirrorAssignment(facts.Handle(a.inGraph()), own.Volumes)
		case *nodes.PerConnection:
			errs = append(errs, addForOnly(node, a.inGraph(), own.AddedFor, names))
		}
	}
	return errors.Join(errs...)
}

func addForOnly(node *nodes.PerConnection, a graph.Actor, players []string, names translator) error {
	var errs []error
	wanted := map[graph.Conn]bool{}
	for _, player := range players {
		if conn := graph.Conn(names.Conn(player)); names.graph.Connected(conn) {
			wanted[conn], errs = true, append(errs, node.AddFor(conn, a))
		}
	}
	for _, conn := range node.AddedFor(a) {
		if !wanted[conn] {
			errs = append(errs, node.RemoveFor(conn, a))
		}
	}
	return errors.Join(errs...)
}

func (f *Follower) playVolumes(v *relay.Volumes) error {
	node, ok := f.graph.Node(v.Node).(*nodes.Volume)
	if !ok {
		return nil // in a world of several game servers, the policy may be another's
	}
	removed := v.Removed
	if v.Whole {
		removed = slices.Sorted(maps.Keys(maps.Collect(node.Volumes())))
	}
	for _, name := range removed {
		if _, stays := v.Boxes[name]; !stays {
			_ = node.RemoveVolume(name) // it may have been set and removed in one frame
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.Boxes)) {
		if box, has := node.Box(name); has && box == v.Boxes[name] {
			continue
		}
		if err := node.SetVolume(name, v.Boxes[name]); err != nil {
			return errors.Join(relay.ErrMalformed, err)
		}
	}
	return nil
}
