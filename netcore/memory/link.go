package memory

import (
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/delay"
)

// An end is one side of a link. It belongs to that side's goroutines.
type end struct {
	in, out  *pipe
	peer     netcore.Peer
	receiver netcore.Receiver // nil until the link is announced
	now      time.Time
	closed   bool
}

func (e *end) Send(packet []byte) {
	if !e.closed && len(packet) <= netcore.MaxPacket+netcore.MaxGrowth {
		e.out.push(e.now, packet)
	}
}

func (e *end) Close(why netcore.Reason) {
	if !e.closed {
		e.closed = true
		e.out.close(e.now, why.Clipped())
	}
}

// poll delivers what is due, by way of scratch, which it returns for reuse.
func (e *end) poll(now time.Time, h netcore.Handler, scratch []byte) []byte {
	if now.Before(e.now) {
		e.in.rewind(now)
		e.out.rewind(now)
	}
	e.now = now
	if e.receiver == nil && !e.closed {
		e.receiver = h.Connect(e, e.peer)
		if e.receiver == nil {
			e.Close(netcore.Reason{Code: netcore.Refused})
		}
	}
	for !e.closed {
		packet, ok, ending := e.in.pop(now, scratch[:0])
		if ending != nil {
			e.closed = true
			e.receiver.Closed(*ending)
		}
		if !ok {
			break
		}
		e.receiver.Receive(packet)
		scratch = packet
	}
	return scratch
}

// A pipe is one direction of a link, shared by its two ends.
type pipe struct {
	direction Direction
	tap       func(Direction, []byte)

	mu     sync.Mutex
	line   *delay.Line
	faults delay.Faults
	ending *netcore.Reason
	endsAt time.Time
	isCut  bool // it takes nothing more
}

func newPipe(seed, link uint64, direction Direction, config DialConfig) *pipe {
	return &pipe{
		direction: direction,
		tap:       config.Tap,
		line:      delay.NewLine(seed, 2*link+uint64(direction)),
		faults:    faultsOf(config.Conditions),
	}
}

func (p *pipe) setConditions(conditions netcore.Conditions) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = faultsOf(conditions)
}

func (p *pipe) push(now time.Time, packet []byte) {
	if p.tap != nil {
		p.tap(p.direction, packet)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isCut {
		p.line.Push(now, packet, p.faults)
	}
}

func (p *pipe) close(now time.Time, why netcore.Reason) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isCut {
		p.ending, p.endsAt = &why, now.Add(p.faults.Latency)
	}
}

func (p *pipe) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isCut = true
}

func (p *pipe) rewind(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line.Rewind(now)
	p.endsAt = now
}

// pop appends the next packet that is due to dst. After the last, it returns the link's end.
func (p *pipe) pop(now time.Time, dst []byte) (packet []byte, ok bool, ending *netcore.Reason) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.line.Len() == 0 && !p.endsAt.After(now) {
		return dst, false, p.ending
	}
	packet, ok = p.line.Pop(now, dst)
	return packet, ok, nil
}

func faultsOf(c netcore.Conditions) delay.Faults {
	return delay.Faults{Loss: c.Loss, Duplication: c.Duplication, Reordering: c.Reordering, Latency: c.Latency, Jitter: c.Jitter}
}
