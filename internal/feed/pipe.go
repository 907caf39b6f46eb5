package feed

import (
	"encoding/binary"
	"time"
)

// A Pipe carries messages of any size to one other endpoint, each once and in order, for as long as
// both have it open. It is a stream of bytes, in segments that are repeated until they are acked.
type Pipe struct {
	endpoint *Endpoint
	to       ID

	out      []byte // from the first byte that is not acked
	acked    uint64
	sent     int // of out
	resendAt time.Duration

	in       []byte // what has not been read
	received uint64
	owesAck  bool
	refuses  bool
}

const (
	pipeHeaderSize = 16 // the segment's offset, and the ack
	segmentSize    = 256 << 10
	pipeWindow     = 16 * segmentSize
	pipeResend     = 100 * time.Millisecond
)

// OpenPipe returns the pipe to another endpoint. Until both have opened it, what is sent waits.
func (e *Endpoint) OpenPipe(to ID) *Pipe {
	if e.pipes == nil {
		e.pipes = map[ID]*Pipe{}
	}
	e.pipes[to] = &Pipe{endpoint: e, to: to}
	return e.pipes[to]
}

// Close has the endpoint ignore all that comes on the pipe. What has come can still be read.
func (p *Pipe) Close() { delete(p.endpoint.pipes, p.to) }

// Refuse has the pipe take nothing more, and go on acking what it has. It returns the offset where that ends.
func (p *Pipe) Refuse() uint64 {
	p.refuses = true
	return p.received
}

// Send queues a message of up to [MaxBody] bytes, and returns the offset of its end.
func (p *Pipe) Send(message []byte) (end uint64) {
	p.out = append(binary.LittleEndian.AppendUint32(p.out, uint32(len(message))), message...)
	return p.acked + uint64(len(p.out))
}

// Acked returns the offset up to which the other side has all.
func (p *Pipe) Acked() uint64 { return p.acked }

// Backlog returns how many bytes have yet to be acked.
func (p *Pipe) Backlog() int { return len(p.out) }

// Peek returns the next message, if all of it has come. It lasts until the next poll.
func (p *Pipe) Peek() (message []byte, ok bool) {
	if len(p.in) < 4 || uint64(len(p.in)-4) < uint64(binary.LittleEndian.Uint32(p.in)) {
		return nil, false
	}
	return p.in[4 : 4+binary.LittleEndian.Uint32(p.in)], true
}

// Pop drops the message that Peek has returned.
func (p *Pipe) Pop() {
	if p.in = p.in[4+binary.LittleEndian.Uint32(p.in):]; len(p.in) == 0 {
		p.in = nil
	}
}

// Flush sends what is due.
func (p *Pipe) Flush() {
	now := p.endpoint.now
	if p.sent > 0 && now >= p.resendAt {
		p.sent = 0
	}
	if p.sent == 0 {
		p.resendAt = now + pipeResend
	}
	for p.sent < min(len(p.out), pipeWindow) || p.owesAck {
		segment := p.out[p.sent:min(len(p.out), p.sent+segmentSize)]
		b := appendHeader(make([]byte, 0, headerSize+pipeHeaderSize+len(segment)), kindSegment, p.endpoint.id)
		b = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(b, p.acked+uint64(p.sent)), p.received)
		p.endpoint.send(p.to.subject(), append(b, segment...))
		p.sent, p.owesAck = p.sent+len(segment), false
	}
}

func (p *Pipe) take(data []byte) error {
	if len(data) < pipeHeaderSize {
		return errMalformed
	}
	offset, ack, segment := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:]), data[pipeHeaderSize:]
	if ack > p.acked+uint64(len(p.out)) {
		return errMalformed
	}
	if ack > p.acked {
		done := int(ack - p.acked)
		p.out, p.acked, p.sent, p.resendAt = p.out[done:], ack, max(p.sent-done, 0), p.endpoint.now+pipeResend
		if len(p.out) == 0 {
			p.out = nil
		}
	}
	p.owesAck = p.owesAck || len(segment) > 0
	if had := p.received - offset; offset <= p.received && had < uint64(len(segment)) && !p.refuses && len(p.in) < MaxBody+4 {
		p.in, p.received = append(p.in, segment[had:]...), offset+uint64(len(segment))
	}
	return nil
}
