package graph

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/facts"
)

// The exported methods of this file have what a game tells a built-in node reach the gateways'
// nodes. They are no part of the API.

// FollowerOf is for repgraph's own nodes. It returns the graph's followers as one, or nil, and the name by
// which those know a node. It fails if there is a follower and the node has no name.
func (g *Graph) FollowerOf(node Node) (f facts.NodeFollower, name string, err error) {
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

// NoteInNode is for repgraph's own nodes. It says that what the game has told one of an actor changes.
func (g *Graph) NoteInNode(actor facts.Handle) { nodeFollowers(g.followers).NodeChanges(actor) }

func (g *Graph) noteRecheck(a Actor, on Conn) {
	for _, f := range g.followers {
		f.Rechecks(facts.Handle(a), facts.Handle(on))
	}
	if g.rechecks != nil {
		g.rechecks(facts.Handle(a), facts.Handle(on))
	}
}

// MirrorRecheck is for repgraph's own cluster. It has every filter ask again about an actor, or
// about a connection, or with neither about everything.
func (g *Graph) MirrorRecheck(actor, on facts.Handle) {
	switch c := g.conn(Conn(on)); {
	case c != nil:
		c.reask = true
	case g.canWrite(Actor(actor)):
		g.rewriteSlots(actor.Index)
	case actor == facts.Handle{} && on == facts.Handle{}:
		g.recheckAt = g.frame
	}
}
