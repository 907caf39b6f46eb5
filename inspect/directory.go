package inspect

import (
	"cmp"
	"strconv"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

// Names are a game's own for what is in a bare graph. The methods are called between
// steps, and are given only actors that are alive and connections that have not gone.
type Names interface {
	// ActorID returns an actor's ID, which no other has.
	ActorID(graph.Actor) string
	// FindActor undoes that. For any other text it returns the zero Actor.
	FindActor(id string) graph.Actor
	// ConnName returns a connection's identity.
	ConnName(graph.Conn) string
}

// A label has all by which an actor or a subobject can be looked up.
type label = introspect.Label

// A directory knows a world's actors and connections as its game does.
type directory interface {
	// appendLabels adds those of a living actor and then of its subobjects.
	appendLabels(labels []label, a graph.Actor) []label
	// labelOf returns a living actor's own.
	labelOf(a graph.Actor) (label, bool)
	idOf(label) string
	find(id string) (label, bool)
	hasPosition(class string) bool

	// player is for a connection that has not gone.
	player(graph.Conn) player
}

// A player is who is at the other end of a connection.
type player struct {
	// name is never empty. The identity is, unless it is the same on the player's next connection.
	name, identity string
	pawn           replication.ID
	conn           *replication.Conn // nil unless a server has its client
	// isElsewhere says that the connection only stands for a player on another game server.
	isElsewhere bool
}

type graphDirectory struct {
	graph *graph.Graph
	names Names // or nil
}

func (d graphDirectory) appendLabels(labels []label, a graph.Actor) []label {
	return append(labels, label{Actor: a, Class: d.graph.Class(a)})
}

func (d graphDirectory) labelOf(a graph.Actor) (label, bool) {
	return label{Actor: a, Class: d.graph.Class(a)}, d.graph.Alive(a)
}

func (d graphDirectory) idOf(l label) string {
	if d.names == nil {
		return handleText(l.Actor)
	}
	return d.names.ActorID(l.Actor)
}

func (d graphDirectory) find(id string) (label, bool) {
	if d.names == nil {
		handle, _ := parseHandle(id)
		return d.labelOf(graph.Actor(handle))
	}
	return d.labelOf(d.names.FindActor(id))
}

func (graphDirectory) hasPosition(string) bool { return true }

func (d graphDirectory) player(c graph.Conn) player {
	if d.names == nil {
		return player{name: c.String()}
	}
	name := d.names.ConnName(c)
	return player{name: name, identity: name}
}

type serverDirectory struct {
	server *replication.Server
	tools  introspect.Server
}

func (d serverDirectory) appendLabels(labels []label, a graph.Actor) []label {
	return d.tools.AppendLabels(labels, a)
}

func (d serverDirectory) labelOf(a graph.Actor) (label, bool) {
	actor, _ := d.server.ActorOf(a)
	return d.labelOfObject(actor)
}

func (d serverDirectory) labelOfObject(o replication.AnyActor) (label, bool) {
	if !o.Alive() {
		return label{}, false
	}
	return d.tools.Describe(o.ID(), graph.Conn{}).Label, true
}

func (serverDirectory) idOf(l label) string { return idText(l.ID) }

func idText(id replication.ID) string { return strconv.FormatUint(uint64(id), 10) }

func (d serverDirectory) find(id string) (label, bool) {
	number, err := strconv.ParseUint(id, 10, 53)
	if err != nil {
		return label{}, false
	}
	object, _ := d.server.Actor(replication.ID(number))
	return d.labelOfObject(object)
}

func (d serverDirectory) hasPosition(class string) bool { return d.tools.HasPosition(class) }

func (d serverDirectory) player(c graph.Conn) player {
	if conn := d.server.ConnOf(c); conn != nil {
		peer := conn.Peer()
		return player{name: cmp.Or(peer.Identity, peer.Address, "a client"), identity: peer.Identity, pawn: conn.Pawn().ID(), conn: conn}
	}
	if identity, pawn, ok := d.tools.Absentee(c); ok && identity == "" {
		return player{name: "a player on another game server", isElsewhere: true}
	} else if ok {
		return player{name: identity, identity: identity, pawn: pawn}
	}
	return player{name: "a recorder"}
}
