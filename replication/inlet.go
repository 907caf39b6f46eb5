package replication

import (
	"errors"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/netcore"
)

// An inlet is a connection as its transport sees it.
type inlet Conn

// Closed implements [netcore.Receiver].
func (in *inlet) Closed(why netcore.Reason) {
	c := (*Conn)(in)
	c.hungUp = !c.ended()
	c.end(why)
}

// Receive implements [netcore.Receiver].
func (in *inlet) Receive(packet []byte) {
	c := (*Conn)(in)
	if !c.served() {
		return
	}
	if err := c.server.meter.chargePacket(&c.buckets, len(packet)); err != nil {
		c.end(err)
		return
	}
	p, err := c.flow.Open(packet)
	if err != nil {
		if !errors.Is(err, flow.ErrDuplicate) {
			c.malformed("packet", err)
		}
		return
	}
	if err := c.flow.Accept(&p, c.server.time.now); err != nil {
		c.end(err)
		return
	}
	// The payload comes first, or a later reliable command would overtake its commands.
	if len(p.Payload) > 0 && c.isJoined {
		c.takeUnreliable(p.Payload)
	}
	for msg, ok := c.flow.Next(); ok; msg, ok = c.flow.Next() {
		c.takeMessage(msg)
	}
}

func (c *Conn) malformed(what string, err error) {
	c.server.stats.Malformed++
	c.server.log.warn().Str("address", c.peer.Address).Str("in", what).Err(err).Msg("dropped malformed input")
}

func (c *Conn) takeMessage(msg []byte) {
	var r bitio.Reader
	r.Reset(msg)
	switch kind := messageKind(r.Bits(8)); {
	case c.ended():
	case kind == messageHello && !c.greeted:
		c.hello(&r)
	case !c.isJoined && c.greeted:
	case kind == messageLevel && c.isJoined:
		c.takeLevel(&r)
	case kind == messageCommand && c.isJoined:
		c.takeReliable(&r)
	case kind == messageLacks && c.isJoined:
		c.takeLacks(&r)
	default:
		r.Fail(errMalformed)
	}
	if r.Err() != nil {
		c.malformed("message", r.Err())
	}
}

// charge counts one command against the client's limit, and reports whether it may go on.
func (c *Conn) charge() bool {
	if err := c.server.meter.chargeCommand(&c.buckets); err != nil {
		c.end(err)
	}
	return !c.ended()
}
