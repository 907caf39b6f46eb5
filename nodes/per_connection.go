package nodes

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
)

// PerConnection makes these relevant to each connection, at any distance and
// whatever their routes: the actors that it owns through any chain, its viewers'
// targets, and those given to [PerConnection.AddFor].
type PerConnection struct {
	graph     *graph.Graph
	lists     map[graph.Conn]*graph.List // none is empty
	targets   map[graph.Conn][]graph.Actor
	claims    map[graph.Actor][]claim
	started   bool
	successor *PerConnection
}

// A claim says why an actor is in a connection's list.
type claim struct {
	conn graph.Conn
	why  reasons
}

type reasons uint8

const (
	owned reasons = 1 << iota
	targeted
	added
	anyReason = owned | targeted | added
)

// NewPerConnection returns a node that, in its first frame, takes up the owners
// and targets that the graph already has.
func NewPerConnection(g *graph.Graph) *PerConnection {
	return &PerConnection{
		graph:   g,
		lists:   map[graph.Conn]*graph.List{},
		targets: map[graph.Conn][]graph.Actor{},
		claims:  map[graph.Actor][]claim{},
	}
}

// Add does nothing: to route a class here is to say that no other node has it.
func (*PerConnection) Add(graph.Actor) {}

// Remove does nothing, as Add does.
func (*PerConnection) Remove(graph.Actor) {}

// IgnoresRoutes implements [graph.RouteIgnorer].
func (*PerConnection) IgnoresRoutes() bool { return true }

// AddFor makes an actor relevant to one connection, until either goes.
func (n *PerConnection) AddFor(conn graph.Conn, a graph.Actor) error {
	err := n.check(conn, a)
	if err == nil {
		n.latest().grant(conn, a, added)
	}
	return err
}

// RemoveFor undoes AddFor. An actor that the connection owns or follows stays.
func (n *PerConnection) RemoveFor(conn graph.Conn, a graph.Actor) error {
	err := n.check(conn, a)
	if err == nil {
		n.latest().revoke(conn, a, added)
	}
	return err
}

// AddedFor returns the connections that [PerConnection.AddFor] has given an actor to.
func (n *PerConnection) AddedFor(a graph.Actor) (conns []graph.Conn) {
	for _, c := range n.latest().claims[a] {
		if c.why&added != 0 {
			conns = append(conns, c.conn)
		}
	}
	return conns
}

// Actors returns those that the node holds for a connection, for any reason.
func (n *PerConnection) Actors(conn graph.Conn) []graph.Actor {
	if list := n.latest().lists[conn]; list != nil {
		return slices.Collect(list.All())
	}
	return nil
}

// Inherit implements [Inheritor]. It takes what AddFor gave the old node, whose AddFor
// and RemoveFor then apply to this one.
func (n *PerConnection) Inherit(old graph.Node) {
	from := old.(*PerConnection)
	from.successor = n
	for conn := range n.graph.Conns() {
		if from.lists[conn] == nil {
			continue
		}
		for a := range from.lists[conn].All() {
			if from.claims[a][from.find(conn, a)].why&added != 0 {
				n.grant(conn, a, added)
			}
		}
	}
}

func (n *PerConnection) latest() *PerConnection {
	for n.successor != nil {
		n = n.successor
	}
	return n
}

func (n *PerConnection) check(conn graph.Conn, a graph.Actor) error {
	if !n.graph.Connected(conn) {
		return fmt.Errorf("%v: %w", conn, graph.ErrStale)
	}
	if !n.graph.Alive(a) {
		return fmt.Errorf("%v: %w", a, graph.ErrStale)
	}
	_, _, err := facts.In(n.graph).FollowerOf(n.latest())
	return err
}

// Len returns how many actors the node holds for some connection.
func (n *PerConnection) Len() int { return len(n.claims) }

// Explain implements [graph.Explainer].
func (*PerConnection) Explain(graph.Actor) graph.Cause { return graph.Cause{Kind: graph.CauseOwner} }

// Gather implements [graph.Node].
func (n *PerConnection) Gather(v *graph.View) {
	v.Add(n.lists[v.Conn()])
	v.Steady()
}

// Prepare implements [graph.Preparer].
func (n *PerConnection) Prepare() {
	if n.started {
		return
	}
	n.started = true
	for conn := range n.graph.Conns() {
		for a := range n.graph.Owned(conn) {
			n.grant(conn, a, owned)
		}
		n.retarget(conn)
	}
}

// Notify implements [graph.Observer].
func (n *PerConnection) Notify(e graph.Event) {
	switch e.Kind {
	case graph.OwnerChanged:
		n.revoke(e.Conn, e.Actor, owned)
		n.grant(n.graph.Owner(e.Actor), e.Actor, owned)
	case graph.TargetsChanged:
		n.retarget(e.Conn)
	case graph.Disconnecting:
		n.forget(e.Conn)
	case graph.ActorDestroyed, graph.ActorTornOff:
		for _, c := range slices.Clone(n.claims[e.Actor]) {
			n.revoke(c.conn, e.Actor, anyReason)
		}
	}
}

// Close empties the node.
func (n *PerConnection) Close() {
	for conn := range n.graph.Conns() {
		n.forget(conn)
	}
	n.started = false
}

func (n *PerConnection) forget(conn graph.Conn) {
	delete(n.targets, conn)
	if list := n.lists[conn]; list != nil {
		for a := range list.All() {
			n.revoke(conn, a, anyReason)
		}
	}
}

func (n *PerConnection) retarget(conn graph.Conn) {
	var targets []graph.Actor
	for _, viewer := range n.graph.Viewers(conn) {
		targets = append(targets, viewer.Target)
		n.grant(conn, viewer.Target, targeted)
	}
	for _, old := range n.targets[conn] {
		if !slices.Contains(targets, old) {
			n.revoke(conn, old, targeted)
		}
	}
	n.targets[conn] = targets
}

func (n *PerConnection) find(conn graph.Conn, a graph.Actor) int {
	return slices.IndexFunc(n.claims[a], func(c claim) bool { return c.conn == conn })
}

func (n *PerConnection) grant(conn graph.Conn, a graph.Actor, why reasons) {
	if !n.graph.Connected(conn) || !n.graph.Alive(a) {
		return
	}
	if why&added != 0 {
		facts.In(n.graph).NoteInNode(facts.Handle(a))
	}
	if i := n.find(conn, a); i >= 0 {
		n.claims[a][i].why |= why
		return
	}
	list := n.lists[conn]
	if list == nil {
		list = n.graph.NewList(graph.ListConfig{})
		n.graph.RegatherFor(conn)
	}
	list.Add(a)
	if list.Has(a) { // it refuses an actor that is torn off
		n.lists[conn], n.claims[a] = list, append(n.claims[a], claim{conn, why})
	}
}

func (n *PerConnection) revoke(conn graph.Conn, a graph.Actor, why reasons) {
	i, claims := n.find(conn, a), n.claims[a]
	if i < 0 {
		return
	}
	if claims[i].why&why&added != 0 {
		facts.In(n.graph).NoteInNode(facts.Handle(a))
	}
	claims[i].why &^= why
	if claims[i].why != 0 {
		return
	}
	n.claims[a] = slices.Delete(claims, i, i+1)
	if len(claims) == 1 {
		delete(n.claims, a)
	}
	list := n.lists[conn]
	list.Remove(a)
	if list.Len() == 0 {
		delete(n.lists, conn)
		n.graph.RegatherFor(conn)
	}
}
