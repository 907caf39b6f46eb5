package service

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

func (t *transaction) owners(r *pb.Owners) table {
	return table{"owners", len(r.GetActor()), func(i int) fault {
		id, conn, owner := r.Actor[i], cell(r.Connection, i), cell(r.OwnerActor, i)
		if conn != 0 && owner != 0 {
			return refuse(invalid, "actor %d is given to both a connection and an actor; set one of them to 0", id)
		}
		f := cmp.Or(t.checkActor(id), orNone(t.checkConn, conn), orNone(t.checkActor, owner))
		if f == nil && owner != 0 {
			f = t.checkLink("owner", id, owner, t.ownersAbove)
		}
		t.ownerOf[t.linkTo(id)] = t.linkTo(owner)
		return f
	}, func(i int) error {
		if owner := cell(r.OwnerActor, i); owner != 0 {
			return t.graph.SetOwnerActor(t.actors[r.Actor[i]], t.actors[owner])
		}
		return t.graph.SetOwner(t.actors[r.Actor[i]], t.conn(cell(r.Connection, i)))
	}}
}

func (t *transaction) dependents(r *pb.Dependents) table {
	return table{"dependents", len(r.GetActor()), func(i int) fault {
		id, parent := r.Actor[i], r.Parent[i]
		if f := cmp.Or(t.checkActor(id), t.checkActor(parent)); f != nil {
			return f
		}
		lower, upper := t.linkTo(id), t.linkTo(parent)
		parents := slices.DeleteFunc(t.parentsAbove(lower), func(p link) bool { return p == upper })
		t.parentsOf[lower] = parents
		if !r.On[i] {
			return nil
		}
		if len(parents) >= maxAncestors {
			return refuse(overLimit, "actor %d has %d parents already; use a group for so many", id, maxAncestors)
		}
		t.parentsOf[lower] = append(parents, upper)
		return t.checkLink("parent", id, parent, t.parentsAbove)
	}, func(i int) error {
		return t.graph.SetDependent(t.actors[r.Actor[i]], t.actors[r.Parent[i]], r.On[i])
	}}
}

// A link names an actor in a chain: by its handle, or by its ID if this batch
// spawns it. An ID alone would not do, as an actor that is torn off and destroyed
// gives up its ID at once, but stays in its chains until the frame ends.
type link struct {
	handle graph.Actor
	fresh  actorID
}

func (t *transaction) linkTo(id actorID) link {
	if a, ok := t.actors[id]; ok {
		return link{handle: a}
	}
	return link{fresh: id}
}

// ownersAbove returns the actor that will own this one, if any will.
func (t *transaction) ownersAbove(l link) []link {
	owner, ok := t.ownerOf[l]
	if !ok {
		owner = link{handle: t.graph.OwnerActor(l.handle)}
	}
	if owner == (link{}) {
		return nil
	}
	return []link{owner}
}

// parentsAbove returns the actors that this one will depend on.
func (t *transaction) parentsAbove(l link) []link {
	parents, ok := t.parentsOf[l]
	if !ok {
		for _, p := range t.graph.Parents(l.handle) {
			parents = append(parents, link{handle: p})
		}
	}
	return parents
}

// checkLink refuses to put an actor under one that is already under it.
func (t *transaction) checkLink(role string, id, upper actorID, above func(link) []link) fault {
	self, start := t.linkTo(id), t.linkTo(upper)
	seen := map[link]bool{start: true}
	for queue := []link{start}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == self {
			return refuse(cycle, "actor %d cannot have actor %d as its %s, as that makes a cycle; undo a link in an earlier row", id, upper, role)
		}
		if len(seen) > maxAncestors {
			return refuse(overLimit, "actor %d would have over %d %ss above it; shorten the chain", id, maxAncestors, role)
		}
		for _, next := range above(queue[0]) {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return nil
}
