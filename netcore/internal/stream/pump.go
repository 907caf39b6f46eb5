package stream

import (
	"net/netip"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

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
		helpers.Go(func() { wire.ReadDatagrams(p.link.Deliver) })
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
