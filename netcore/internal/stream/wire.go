// Package stream runs links over connections that bring their own encryption
// and a reliable channel, as WebSocket and WebTransport do: the exchange of
// token and verdict, the flow of packets, and the close notice.
package stream

import (
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// MaxMessage is the longest message: a kind, a version and a token.
const MaxMessage = 2 + netcore.MaxToken

// The ways in which a peer can break the framing.
var (
	ErrMalformed = errors.New("a malformed message")
	ErrOversized = errors.New("an oversized message")
)

// A Wire is a connection. One goroutine may read while another writes.
type Wire interface {
	// Read returns the next reliable message, kind first, valid until the next
	// call. If the peer closed in good order, the error is a [netcore.Reason].
	Read() ([]byte, error)
	Write(kind message.Kind, body []byte) error
	// Abort ends the connection, and with it every call in progress.
	Abort()
}

// A datagramWire receives data apart from its reliable messages.
type datagramWire interface {
	ReadDatagram() ([]byte, error)
}

// A pump moves packets between a wire and a link.
type pump struct {
	wire   Wire
	link   *hub.Link
	signal chan struct{}
	tally  *gate.Tally
	peer   netip.AddrPort
}

func newPump(wire Wire, h *hub.Hub, tally *gate.Tally, peer netip.AddrPort, identity string) *pump {
	p := &pump{wire: wire, signal: make(chan struct{}, 1), tally: tally, peer: peer}
	p.link = h.Add(peer, identity, func() {
		select {
		case p.signal <- struct{}{}:
		default:
		}
	})
	return p
}

// run returns when the link and the wire have both ended. The side that gets
// a close notice hangs up; the sender waits for that, since hanging up first
// could discard the notice.
func (p *pump) run() {
	var helpers sync.WaitGroup
	hungUp := make(chan struct{})
	helpers.Go(func() {
		p.link.End(p.read())
		close(hungUp)
	})
	helpers.Go(func() { p.write(hungUp) })
	if wire, ok := p.wire.(datagramWire); ok {
		helpers.Go(func() {
			for packet, err := wire.ReadDatagram(); err == nil; packet, err = wire.ReadDatagram() {
				p.link.Deliver(packet)
			}
		})
	}
	<-p.link.Done()
	select {
	case <-hungUp:
	case <-time.After(message.Linger):
	}
	p.wire.Abort()
	helpers.Wait()
}

func (p *pump) read() netcore.Reason {
	for {
		kind, body, err := read(p.wire)
		switch {
		case err != nil:
			return explain(err, p.tally, p.peer)
		case kind != message.Data:
			return explain(ErrMalformed, p.tally, p.peer)
		}
		p.link.Deliver(body)
	}
}

// write leaves a failed wire for the reader to report: it may still hold the peer's reason.
func (p *pump) write(hungUp <-chan struct{}) {
	var packets hub.Queue
	for {
		select {
		case <-hungUp:
			return
		case <-p.signal:
		}
		closed := p.link.Take(&packets)
		for packet := range packets.All() {
			if err := p.wire.Write(message.Data, packet); err != nil {
				p.tally.Explain(netcore.CauseUnsent, p.peer, err)
			}
		}
		if closed != nil {
			_ = p.wire.Write(message.Close, message.EncodeReason(*closed))
			return
		}
	}
}

// read returns the next message, or a close notice as an error.
func read(wire Wire) (message.Kind, []byte, error) {
	m, err := wire.Read()
	switch {
	case err != nil:
		return 0, nil, err
	case len(m) == 0:
		return 0, nil, ErrMalformed
	case message.Kind(m[0]) == message.Close:
		return 0, nil, message.DecodeReason(m[1:])
	}
	return message.Kind(m[0]), m[1:], nil
}

// explain turns the error of a read into a reason, and counts the peer's faults.
func explain(err error, tally *gate.Tally, peer netip.AddrPort) netcore.Reason {
	switch {
	case errors.Is(err, ErrMalformed):
		tally.Reject(netcore.CauseMalformed, peer)
	case errors.Is(err, ErrOversized):
		tally.Reject(netcore.CauseOversized, peer)
	}
	why := netcore.Reason{Code: netcore.Broken, Text: err.Error()}
	errors.As(err, &why)
	return why
}
