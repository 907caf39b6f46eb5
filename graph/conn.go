package graph

import (
	"iter"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/internal/facts"
)

// ConnConfig describes a connection. The zero value suits a transport that
// delivers every plan, in order.
type ConnConfig struct {
	_ [0]func()

	// ManualRelease keeps a channel's number from being reused after its leave
	// until [Graph.Release] is called, as a lossy transport needs.
	ManualRelease bool
	// OrdersTearOffs fills in [Leave.After]. An actor can then enter in a plan's Calls, though nothing was called on it.
	OrdersTearOffs bool
	// SeesAll makes every actor relevant, whatever the nodes and vetoes say, with
	// no budget and no limit on channels. It is for recording.
	SeesAll bool
	// Gradual, with SeesAll, makes the actors that are already there relevant over about
	// 100 steps at most, in order of index, so that no step is long. See [Graph.Listing].
	Gradual bool
	// Reserved makes a connection for a client that has yet to come. It can own actors, be
	// in groups and have vetoes, but gets no plans until [Graph.Claim].
	Reserved bool
}

type connTable struct {
	conns       []*conn // by index; nil where free
	generations []uint32
	connSlots   slots
	order       []*conn // neighbours together
	suspended   []Conn  // in the order of their turns
	joining     []Conn
	hasRemotes  bool
	unsorted    int // connections added since order was sorted
}

// conn is all that the graph knows of a connection. The fields that every frame
// reads come first.
type conn struct {
	handle   Conn
	epoch    uint32 // the graph's, when it last gathered
	stage    joinStage
	recheck  bool // its side of some veto has changed
	unsteady bool // some node gathers for it every frame
	viewerSet
	anchor anchor
	keys   []watchKey
	budget budget
	channelTable
	watches    []watch
	dependents []watch
	notices    []notice
	viewRoom   viewRoom
	planRoom   planRoom
	shellRoom  [1]shellBlock

	ConnConfig
	gathered     []gatheredList
	steady       []bool // by node, globals first
	nodes        []*entry
	groups       []*group
	levels       bitmap.Bitmap
	scope        Scope
	owned        actorSet
	own          *List // its pawn and property, where no node brings them; or nil
	underfoot    *List // what its pawn rides on; or nil
	unsentLeaves []Leave
	linkedActors actorSet               // actors that hold something by its handle or index
	dependentAt  map[dependentKey]int32 // indexes of dependents
	reask        bool                   // filters must be asked again
	leaving      bool
	remote       bool       // it is reserved here, and planned by a gateway
	viewUpdate   viewUpdate // by askFilters
	place        int        // in the order
	suspendedAt  Frame      // the first frame that it has missed, or zero: see conn_suspend.go
	renewedAt    Frame      // the first frame of its view's renewal, once it has had that
	sortKey      uint64
}

func (g *Graph) conn(on Conn) *conn {
	if int(on.Index) < len(g.conns) && g.generations[on.Index] == on.Generation {
		return g.conns[on.Index]
	}
	return nil
}

func (g *Graph) writableConn(on Conn) (*conn, error) {
	if g.busy {
		return nil, ErrBusy
	}
	c := g.conn(on)
	if c == nil {
		return nil, errorAbout(on, ErrStale)
	}
	for _, f := range g.followers {
		f.ConnChanges(facts.Handle(on))
	}
	return c, nil
}

func (g *Graph) writablePair(a Actor, on Conn) (*conn, error) {
	if err := g.editable(a); err != nil {
		return nil, err
	}
	return g.writableConn(on)
}

// Connect adds a connection with no viewer.
func (g *Graph) Connect(config ConnConfig) (Conn, error) {
	if g.busy {
		return Conn{}, ErrBusy
	}
	index := g.connSlots.take()
	if int(index) == len(g.conns) {
		g.conns, g.generations = append(g.conns, nil), append(g.generations, 0)
	}
	g.generations[index] = max(g.generations[index]+1, 1)
	c := &conn{handle: Conn{index, g.generations[index]}, ConnConfig: config, epoch: g.epoch - 1}
	c.channels = make([]channel, 1) // numbers start at 1
	c.advanceOrigin(g.frame)
	c.moveIntoRoom()
	g.conns[index] = c
	if !config.Reserved {
		g.startPlanning(c)
	}
	g.emit(Event{Kind: Connecting, Conn: c.handle})
	return c.handle, nil
}

func (g *Graph) startPlanning(c *conn) {
	g.addToOrder(c)
	if c.SeesAll {
		g.seeAll(c)
	} else {
		g.joining = append(g.joining, c.handle)
	}
}

// Claim has a connection that is [ConnConfig.Reserved] join. It does nothing to any other.
func (g *Graph) Claim(on Conn) error {
	c, err := g.writableConn(on)
	if err != nil || !c.Reserved {
		return err
	}
	c.Reserved, c.stage = false, idle
	g.startPlanning(c)
	g.RegatherFor(on)
	g.listForOwner(c.pawn)
	return nil
}

// Disconnect removes a connection, its own nodes and all that refers to it. The
// actors it owned live on, with no owner.
func (g *Graph) Disconnect(on Conn) error {
	c, err := g.writableConn(on)
	if err != nil {
		return err
	}
	if c.leaving {
		return errorAbout(on, ErrStale)
	}
	c.leaving = true
	g.emit(Event{Kind: Disconnecting, Conn: on})

	// It goes before the events that follow, so that no observer can give it more.
	g.beforeConnGoes(c)
	g.conns[on.Index] = nil
	g.endSightings(c)
	if !c.Reserved {
		g.removeFromOrder(c)
	}
	for _, gr := range c.groups {
		gr.conns.Remove(on.Index)
	}
	c.levels.Range(func(id uint32) { g.levels.release(g.levels.byID[id]) })
	if c.SeesAll && !c.Reserved {
		g.stopSeeingAll(on)
	}
	for _, a := range c.owned.sorted() {
		if x := g.extrasOf(a); x != nil && x.owner == on {
			g.releaseOwner(a)
		}
	}
	for _, a := range c.linkedActors.sorted() {
		if g.Alive(a) {
			g.forgetConn(a, on)
		}
	}
	if c.underfoot != nil {
		c.underfoot.Clear()
	}
	for _, e := range c.nodes {
		g.retire(e)
	}
	g.connSlots.give(on.Index)
	g.pool.reclaimColumns(c)
	return nil
}

// Connected reports whether on names a connection that has not gone.
func (g *Graph) Connected(on Conn) bool { return g.conn(on) != nil }

// Conns yields every connection, by index, with those that are [Graph.Reserved].
func (g *Graph) Conns() iter.Seq[Conn] {
	return func(yield func(Conn) bool) {
		for _, c := range g.conns {
			if c != nil && !yield(c.handle) {
				return
			}
		}
	}
}
