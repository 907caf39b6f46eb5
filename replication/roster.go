package replication

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/netcore"
)

// A roster is a server's connections, in each stage of their lives.
type roster struct {
	joined    []*Conn // by the driver's index
	count     int
	greeting  []*Conn // have yet to say hello, or are being told that their schema differs
	ending    []*Conn
	lingering []*Conn // have left the game, and wait for their last calls to arrive
}

// ConnOf returns the connection that [Server.Graph] knows by a handle, or nil.
func (s *Server) ConnOf(handle graph.Conn) *Conn {
	if int(handle.Index) < len(s.joined) {
		if c := s.joined[handle.Index]; c != nil && c.handle == handle {
			return c
		}
	}
	return nil
}

// A doorman is the server as its transports see it.
type doorman Server

// Connect implements [netcore.Handler].
func (d *doorman) Connect(link netcore.Link, peer netcore.Peer) netcore.Receiver {
	s := (*Server)(d)
	switch {
	case s.closed:
		link.Close(netcore.Reason{Code: netcore.Shutdown})
		return nil
	case s.count+len(s.greeting) >= s.config.MaxConnections:
		link.Close(netcore.Reason{Code: netcore.Full, Text: fmt.Sprintf("the server takes %d connections", s.config.MaxConnections)})
		return nil
	}
	c := &Conn{server: s, link: link, peer: peer, maxQueue: s.flowConfig.MaxQueue, connectedAt: s.time.now}
	c.flow.Init(s.flowConfig, s.time.now)
	s.greeting = append(s.greeting, c)
	return (*inlet)(c)
}

// hello takes a client's first message, and lets it join if it is compatible.
func (c *Conn) hello(r *bitio.Reader) {
	s := c.server
	version, hash := r.Uvarint(), r.Take(nil, 8*schemaHashSize)
	c.greeted = true
	switch {
	case version != protocolVersion:
		c.end(netcore.Reason{
			Code: netcore.Incompatible,
			Text: fmt.Sprintf("the server speaks protocol version %d and the client %d", protocolVersion, version),
		})
	case !bytes.Equal(hash, s.catalog.hash[:]):
		// The client names the difference, and leaves with it as its reason.
		c.post(message(messageSchema, func(w *bitio.Writer) { w.Bytes(s.catalog.json) }), "the schema")
	default:
		s.join(c, graph.ConnConfig{})
		if !c.ended() {
			s.log.info().Str("address", c.peer.Address).Str("identity", c.peer.Identity).Msg("client joined")
			for _, f := range s.hooks.join {
				s.log.run("OnJoin", func() { f(c) })
			}
		}
	}
}

func (s *Server) join(c *Conn, config graph.ConnConfig) {
	config.ManualRelease = true
	handle, err := s.driver.Connect(config)
	if err != nil {
		c.end(netcore.Reason{Code: netcore.Refused, Text: err.Error()})
		return
	}
	for int(handle.Index) >= len(s.joined) {
		s.joined = append(s.joined, nil)
	}
	c.handle, c.isJoined, s.joined[handle.Index] = handle, true, c
	c.origin, c.ledger.settled = s.frame-1, s.frame-1
	s.count++
	s.greeting = slices.DeleteFunc(s.greeting, func(o *Conn) bool { return o == c })
	c.tellClock()
}

// greet serves the connections that the driver does not know.
func (s *Server) greet() {
	for _, c := range s.greeting {
		if s.time.now-c.connectedAt > s.config.Timeout {
			why := netcore.Reason{Code: netcore.TimedOut, Text: "the client never said hello"}
			if c.greeted {
				why = netcore.Reason{Code: netcore.Incompatible, Text: "the schemas differ"}
			}
			c.end(why)
		}
		s.senders[0].serve(c, &graph.Plan{Budget: 4 * netcore.MaxPacket})
	}
}

// reap finishes with the connections that have ended, but for those that this
// frame's step may still have calls for.
func (s *Server) reap() {
	var waiting []*Conn
	for len(s.ending) > 0 { // a hook may kick another
		ending := s.ending
		s.ending = nil
		for _, c := range ending {
			if c.lingers && c.lastFrame == s.frame {
				waiting = append(waiting, c)
			} else {
				s.reapOne(c)
			}
		}
	}
	s.ending = waiting
}

func (s *Server) reapOne(c *Conn) {
	s.noteEnd(c)
	if c.isJoined {
		for _, f := range s.hooks.leave {
			s.log.run("OnLeave", func() { f(c, c.reason) })
		}
		s.joined[c.handle.Index] = nil
		s.count--
		_ = s.driver.Disconnect(c.handle) // the game may have done so itself
		if pawn := c.pawn; pawn.Alive() && pawn.o.extras.owner == c.handle {
			pawn.o.extras.owner = graph.Conn{} // the driver has no owners
		}
	} else {
		s.greeting = slices.DeleteFunc(s.greeting, func(o *Conn) bool { return o == c })
	}
	c.stage = reaped
	if !c.lingers || !c.owesCalls() {
		c.closeLink()
		return
	}
	c.lingerUntil = s.time.now + lingerTime
	for number := range c.channels {
		c.abandonParcel(&c.channels[number])
	}
	s.lingering = append(s.lingering, c)
}

// noteEnd counts and logs the end of a connection.
func (s *Server) noteEnd(c *Conn) {
	code := c.reason.Code
	misbehaved := !c.hungUp && (code == netcore.Flooding || code == netcore.Broken)
	if misbehaved || !c.hungUp && (code == netcore.TimedOut || code == netcore.Overflow) {
		s.stats.Dropped++
	}
	if !c.isJoined {
		s.log.warn().Str("address", c.peer.Address).AnErr("reason", c.reason).Msg("client never joined")
		return
	}
	line := s.log.info
	if misbehaved || code == netcore.Incompatible {
		line = s.log.warn
	}
	line().Str("address", c.peer.Address).Str("identity", c.peer.Identity).AnErr("reason", c.reason).Msg("client left")
	if code == netcore.Overflow && !c.hungUp {
		s.Report(c.reason)
	}
}

// serveLingering sends and resends the last calls of connections that have left
// the game, and closes those that are done or out of time.
func (s *Server) serveLingering() {
	const mostPerSecond = 256_000
	s.lingering = slices.DeleteFunc(s.lingering, func(c *Conn) bool {
		rate := min(cmp.Or(c.flow.Rate(), mostPerSecond), mostPerSecond)
		s.senders[0].serve(c, &graph.Plan{Budget: max(rate/s.TickRate(), netcore.MaxPacket/4)})
		if c.lingers && c.owesCalls() && s.time.now < c.lingerUntil {
			return false
		}
		c.closeLink()
		return true
	})
}

func (c *Conn) closeLink() {
	c.lingers = false
	c.link.Close(c.reason)
	c.release()
}
