package capture

import (
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/export"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Capture follows one server. The methods by which that tells it of things do nothing on nil.
type Capture struct {
	world  *store.World
	graph  *graph.Graph
	actors *export.Whole
	linkOf func(graph.Conn) (stats netcore.Stats, away bool)

	players    []player // by the graph's index
	lastPlayer Player
	answers    answerLog

	frame         Frame
	lastCall      *store.Call
	bytes, enters atomic.Uint64
	codec         Codec
}

// A player is a connection that has been named. It may be one that is only reserved.
type player struct {
	handle      graph.Conn
	number      Player
	name        string
	joined      bool
	viewChanged bool
	view        View // as last noted

	joinedIn, spokeIn uint64
	link              Link          // as last noted
	stats             netcore.Stats // when it was last looked at
}

// New starts a capture at the frame being built. The caller tells it of the policy and the players that there are.
func New(world *store.World, g *graph.Graph, setup Setup, linkOf func(graph.Conn) (stats netcore.Stats, away bool)) *Capture {
	c := &Capture{world: world, graph: g, linkOf: linkOf, frame: Frame{Setup: &setup}}
	c.actors = export.NewWhole(world, g, c)
	facts.In(g).MirrorRecheck(facts.Handle{}, facts.Handle{}) // for the answers that stand
	return c
}

// Stop lets go of the world and the graph.
func (c *Capture) Stop() { c.actors.Stop() }

// joined returns nil unless a connection is that of a player who has joined.
func (c *Capture) joined(conn graph.Conn) *player {
	if c == nil || int(conn.Index) >= len(c.players) {
		return nil
	}
	if p := &c.players[conn.Index]; p.handle == conn && p.joined {
		return p
	}
	return nil
}

// named returns a connection's player, which lasts until the next call.
func (c *Capture) named(conn graph.Conn) *player {
	for int(conn.Index) >= len(c.players) {
		c.players = append(c.players, player{})
	}
	p := &c.players[conn.Index]
	if p.handle != conn {
		c.lastPlayer++
		*p = player{handle: conn, number: c.lastPlayer, name: c.lastPlayer.Name()}
	}
	return p
}

// NameOf implements [export.CapturedPlayers].
func (c *Capture) NameOf(conn store.Handle) string {
	if !c.graph.Connected(graph.Conn(conn)) {
		return ""
	}
	return c.named(graph.Conn(conn)).name
}

// ViewChanges implements [export.CapturedPlayers].
func (c *Capture) ViewChanges(conn store.Handle) {
	if p := c.joined(graph.Conn(conn)); p != nil {
		p.viewChanged = true
	}
}

// Join is for a player that has been given its connection.
func (c *Capture) Join(conn graph.Conn, identity string, levels func() []wire.Level) {
	if c == nil {
		return
	}
	p := c.named(conn)
	p.joined, p.joinedIn = true, c.world.Frame()
	c.frame.Joins = append(c.frame.Joins, Join{p.number, identity})
	c.ViewChanges(store.Handle(conn))
	for _, level := range levels() {
		c.NoteLevel(conn, level)
	}
	c.noteLink(p)
}

// Leave undoes [Capture.Join].
func (c *Capture) Leave(conn graph.Conn) {
	if p := c.joined(conn); p != nil {
		c.frame.Leaves = append(c.frame.Leaves, p.number)
		*p = player{}
	}
}

// NotePolicy is for one that has been applied.
func (c *Capture) NotePolicy(p relay.Policy) {
	if c != nil {
		c.frame.Policies = append(c.frame.Policies, p)
	}
}

// NoteLevel is for one that a player has loaded or unloaded.
func (c *Capture) NoteLevel(conn graph.Conn, level wire.Level) {
	if p := c.joined(conn); p != nil {
		c.frame.Levels = append(c.frame.Levels, Level{p.number, level.Name, level.Loaded, level.HasCopies})
	}
}

// NotePost is for something that is sent to a player.
func (c *Capture) NotePost(conn graph.Conn, post Post) {
	if p := c.joined(conn); p != nil {
		post.Player = p.number
		c.frame.Posts = append(c.frame.Posts, post)
	}
}

// NoteCall is [Capture.NotePost] for a call on no actor.
func (c *Capture) NoteCall(conn graph.Conn, call *store.Call) {
	if c.joined(conn) == nil {
		return
	}
	if call != c.lastCall { // one to many comes here many times in a row
		c.lastCall, c.frame.Calls = call, append(c.frame.Calls, relay.NewCall(c.world, call))
	}
	c.NotePost(conn, Post{Call: len(c.frame.Calls)})
}

// NoteSpoke is for a packet from a player that must be acked.
func (c *Capture) NoteSpoke(conn graph.Conn) {
	if c != nil {
		c.noteSpoke(conn)
	}
}

func (c *Capture) noteSpoke(conn graph.Conn) {
	if p := c.joined(conn); p != nil && p.spokeIn != c.world.Frame() {
		p.spokeIn, c.frame.Spoke = c.world.Frame(), append(c.frame.Spoke, p.number)
	}
}

// Recheck implements [export.CapturedPlayers].
func (c *Capture) Recheck(conn store.Handle) {
	if p := c.joined(graph.Conn(conn)); p != nil {
		c.frame.Rechecked = append(c.frame.Rechecked, p.number)
	}
}

// NoteAnswer is a [facts.Answers].
func (c *Capture) NoteAnswer(predicate string, conn, actor facts.Handle, allowed bool) {
	if p, o := c.joined(graph.Conn(conn)), c.world.Actor(store.Handle(actor)); p != nil && o != nil {
		c.answers.note(&c.frame, predicate, p.number, o.ID(), allowed)
	}
}

// ForgetSites is for those that the world has forgotten.
func (c *Capture) ForgetSites(sites []*store.Site) {
	if c != nil {
		c.actors.ForgetSites(sites)
	}
}

// Export takes a frame that has been committed, and that the graph has yet to step.
func (c *Capture) Export() {
	if c == nil {
		return
	}
	for i := range c.players {
		if p := &c.players[i]; p.joined && (p.viewChanged || c.hasLostTarget(&p.view)) {
			c.noteView(p)
		}
	}
	c.frame.Actors = c.actors.Body()
	c.answers.begin(c.world.Frame(), c.graph.TickRate())

	const looksPerSecond = 4
	every := max(c.graph.TickRate()/looksPerSecond, 1)
	turn := int(c.world.Frame() % uint64(every))
	for i := range c.players {
		if p := &c.players[i]; p.joined && (i%every == turn || p.link.Unanswered) {
			c.noteLink(p)
		}
	}
}

// hasLostTarget reports whether a view is from an actor that has been destroyed. It stays where that
// ended, which the actor's own records do not say.
func (c *Capture) hasLostTarget(v *View) bool {
	isGone := func(id layout.ID) bool { return id != 0 && c.world.Find(id) == nil }
	return isGone(v.Pawn) || slices.ContainsFunc(v.Facts.Viewers, func(viewer facts.Viewer) bool { return isGone(layout.ID(viewer.Target)) })
}

func (c *Capture) noteView(p *player) {
	conn, pawn := facts.In(c.graph).ViewFacts(facts.Handle(p.handle), c.actors)
	view := View{p.number, conn, layout.ID(pawn)}
	if p.viewChanged = false; !reflect.DeepEqual(view, p.view) {
		p.view, c.frame.Views = view, append(c.frame.Views, view)
	}
}

func (c *Capture) noteLink(p *player) {
	stats, away := c.linkOf(p.handle)
	link := Link{Player: p.number, RTT: uint32(stats.RTT / time.Millisecond), Loss: p.link.Loss, Away: away}
	const patience = 2 // seconds, after which a round trip of zero is taken at its word
	link.Unanswered = stats.RTT == 0 && c.world.Frame()-p.joinedIn < uint64(patience*c.graph.TickRate())
	if stats.PacketsSent > p.stats.PacketsSent {
		link.Loss = min(float32(stats.PacketsLost-p.stats.PacketsLost)/float32(stats.PacketsSent-p.stats.PacketsSent), 1)
		p.stats = stats
	}
	if link != p.link {
		p.link, c.frame.Links = link, append(c.frame.Links, link)
	}
}

// Count runs on a worker, with a plan that has been sent.
func (c *Capture) Count(p *graph.Plan) {
	if c != nil {
		c.count(p)
	}
}

func (c *Capture) count(p *graph.Plan) {
	if c.joined(p.Conn) != nil {
		c.bytes.Add(uint64(p.Spent))
		c.enters.Add(uint64(enters(p)))
	}
}

// enters returns how many of a plan's were sent.
func enters(p *graph.Plan) (count int) {
	if len(p.Enters) > 0 {
		unsent := make(map[graph.Channel]bool, len(p.Unsent))
		for _, number := range p.Unsent {
			unsent[number] = true
		}
		for _, e := range p.Enters {
			if !unsent[e.Channel] {
				count++
			}
		}
	}
	for _, call := range p.Calls {
		if call.Enters {
			count++
		}
	}
	return count
}

// Take ends a frame that has been sent, and returns its block.
func (c *Capture) Take() []byte {
	f := &c.frame
	f.Bytes, f.Enters = c.bytes.Swap(0), c.enters.Swap(0)
	block := c.codec.Encode(f)
	*f, c.lastCall = Frame{Posts: f.Posts[:0], Spoke: f.Spoke[:0], Links: f.Links[:0], Answers: f.Answers[:0]}, nil
	return block
}
