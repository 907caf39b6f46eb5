package graph

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/facts"
)

// This file passes on to the followers what a game tells a built-in node.

func (g keeper) FollowerOf(node any) (f facts.NodeFollower, name string, err error) {
	if len(g.followers) == 0 {
		return nil, "", nil
	}
	for _, e := range g.nodes {
		if e.Node == node {
			return nodeFollowers(g.followers), e.name, nil
		}
	}
	return nil, "", fmt.Errorf("%w: gateways cannot be told of a node that has no name in the graph; "+
		"give it to SetNode first, and do not wrap it in another", ErrInvalid)
}

type nodeFollowers []facts.Follower

func (all nodeFollowers) NodeChanges(actor facts.Handle) {
	for _, f := range all {
		f.NodeChanges(actor)
	}
}

func (all nodeFollowers) VolumeChanges(node, volume string) {
	for _, f := range all {
		f.VolumeChanges(node, volume)
	}
}

func (g keeper) NoteInNode(actor facts.Handle) { nodeFollowers(g.followers).NodeChanges(actor) }

func (g *Graph) noteRecheck(a Actor, on Conn) {
	for _, f := range g.followers {
		f.Rechecks(facts.Handle(a), facts.Handle(on))
	}
}

func (g keeper) MirrorRecheck(actor, on facts.Handle) {
	switch c := g.conn(Conn(on)); {
	case c != nil:
		c.reask = true
	case g.canWrite(Actor(actor)):
		g.rewriteSlots(actor.Index)
	case actor == facts.Handle{} && on == facts.Handle{}:
		g.recheckAt = g.frame
	}
}
