package export

import (
	"cmp"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/spatial"
)

// This file passes on what the game tells the built-in nodes: AddFor, volumes and rechecks.

// A volumeName is that of one volume of one node.
type volumeName struct{ node, volume string }

// NodeChanges implements [facts.Follower].
func (x *Exporter) NodeChanges(handle facts.Handle) {
	if a := x.find(store.Handle(handle)); a != nil {
		a.isInNodes, x.newsOf(a).factsMayDiffer = true, true
	}
}

// VolumeChanges implements [facts.Follower].
func (x *Exporter) VolumeChanges(node, volume string) {
	x.changedVolumes = append(x.changedVolumes, volumeName{node, volume})
}

// Rechecks implements [facts.Follower].
func (x *Exporter) Rechecks(handle, conn facts.Handle) {
	switch a := x.find(store.Handle(handle)); {
	case a != nil:
		x.newsOf(a).Rechecked = true
	case conn != facts.Handle{}:
		x.players.Recheck(store.Handle(conn))
	case handle == facts.Handle{}:
		x.general.Rechecked = true
	}
}

// readNodeFacts also pins the actor to the connections that it was added for.
func (x *Exporter) readNodeFacts(a *actor) (all []relay.NodeFacts) {
	if !a.isInNodes {
		return nil
	}
	var added []store.Handle
	for name, node := range x.graph.Nodes() {
		f := relay.NodeFacts{Node: name}
		switch node := node.(type) {
		case *nodes.Volume:
			f.Volumes = node.Assigned(graph.Actor(a.handle))
		case *nodes.PerConnection:
			for _, conn := range node.AddedFor(graph.Actor(a.handle)) {
				if player := x.players.NameOf(store.Handle(conn)); player != "" {
					f.AddedFor, added = append(f.AddedFor, player), append(added, store.Handle(conn))
				}
			}
		}
		if len(f.Volumes)+len(f.AddedFor) > 0 {
			all = append(all, f)
		}
	}
	if a.ties != nil || added != nil {
		a.ownTies().addedFor = added
	}
	a.isInNodes = all != nil
	return all
}

// RefileAdded is [Exporter.Refile] for all that nodes hold for a connection.
func (x *Exporter) RefileAdded(conn store.Handle) {
	for _, node := range x.graph.Nodes() {
		if node, ok := node.(*nodes.PerConnection); ok {
			for _, a := range node.Actors(graph.Conn(conn)) {
				x.Refile(store.Handle(a))
			}
		}
	}
}

// volumeChanges returns those of this frame.
func (x *Exporter) volumeChanges() (changes []relay.Volumes) {
	names := x.changedVolumes
	x.changedVolumes = nil
	slices.SortFunc(names, func(a, b volumeName) int {
		return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(a.volume, b.volume))
	})
	for _, name := range slices.Compact(names) {
		node, ok := x.graph.Node(name.node).(*nodes.Volume)
		if !ok {
			continue
		}
		if len(changes) == 0 || changes[len(changes)-1].Node != name.node {
			changes = append(changes, relay.Volumes{Node: name.node, Boxes: map[string]spatial.Box{}})
		}
		change := &changes[len(changes)-1]
		if box, ok := node.Box(name.volume); ok {
			change.Boxes[name.volume] = box
		} else {
			change.Removed = append(change.Removed, name.volume)
		}
	}
	return changes
}

func (x *Exporter) allVolumes() (all []relay.Volumes) {
	for name, node := range x.graph.Nodes() {
		if node, ok := node.(*nodes.Volume); ok {
			all = append(all, relay.Volumes{Node: name, Boxes: maps.Collect(node.Volumes()), Whole: true})
		}
	}
	return all
}
