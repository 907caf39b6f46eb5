package feed

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/layout/exact"
)

// The bounds on what a publisher keeps and does for its subscribers.
const (
	// HistoryTime is how long it can send a frame again, unless those since are above historyBytes.
	HistoryTime  = 15 * time.Second
	historyBytes = 128 << 20
	resendBytes  = 4 << 20 // for one request
	maxWants     = 1 << 20
)

// A Publisher sends a game server's frames.
type Publisher struct {
	*Endpoint
	history []sentFrame // oldest first
	bytes   int
	current sentFrame

	wants  []Want // oldest first
	wanted map[Want]bool

	manifest  manifest
	manifests exact.Of[manifest]
	requests  exact.Of[request]
	room      []byte
}

type sentFrame struct {
	serial uint64
	at     time.Duration
	parts  []sentPart
	bytes  int
}

type sentPart struct {
	address
	message []byte
}

// A Want is a subscriber's wish for a snapshot of a feed.
type Want struct {
	By  ID
	Key Key
}

// Publish has the endpoint send frames.
func (e *Endpoint) Publish() *Publisher {
	e.publisher = &Publisher{Endpoint: e, current: sentFrame{serial: 1}, wanted: map[Want]bool{}}
	return e.publisher
}

// Send adds a feed's one body to the frame, and keeps nothing of its memory.
func (p *Publisher) Send(key Key, body []byte) {
	p.manifest.Public = append(p.manifest.Public, key)
	p.sendParts(address{Key: key}, body)
}

// SendPrivate is Send for one subscriber's [Private] feed.
func (p *Publisher) SendPrivate(to ID, body []byte) { p.sendAddressed(address{Private, to}, body) }

// SendSnapshot answers a want with all that its feed holds at the end of this frame.
func (p *Publisher) SendSnapshot(w Want, body []byte) {
	p.stats.Snapshots++
	p.sendAddressed(address{w.Key, w.By}, body)
}

func (p *Publisher) sendAddressed(to address, body []byte) {
	p.manifest.Addressed = append(p.manifest.Addressed, to)
	p.sendParts(to, body)
}

func (p *Publisher) sendParts(to address, body []byte) {
	next, subject := part{serial: p.current.serial, address: to, count: max(len(body)-1, 0)/maxPartData + 1}, to.subject()
	for ; next.index < next.count; next.index++ {
		next.data = body[:min(len(body), maxPartData)]
		body = body[len(next.data):]
		message := next.message(p.id)
		p.current.parts = append(p.current.parts, sentPart{to, message})
		p.current.bytes += len(message)
		p.send(subject, message)
	}
}

// NextWant returns the want that has waited longest, which the caller must answer in this frame.
func (p *Publisher) NextWant() (w Want, ok bool) {
	if len(p.wants) == 0 {
		return w, false
	}
	w, p.wants = p.wants[0], p.wants[1:]
	delete(p.wanted, w)
	return w, true
}

// After says that this frame follows from another publisher's.
func (p *Publisher) After(cause Cause) {
	if !slices.Contains(p.manifest.After, cause) {
		p.manifest.After = append(p.manifest.After, cause)
	}
}

// EndFrame sends the manifest. The frame's number is the game's, and may skip.
func (p *Publisher) EndFrame(frame uint64) {
	m := &p.manifest
	m.Frame = frame
	p.room = p.manifests.Append(p.room[:0], m)
	p.sendParts(address{Key: manifestKey}, p.room)
	m.After, m.Public, m.Addressed = nil, m.Public[:0], m.Addressed[:0]

	p.current.at = p.now
	p.history, p.bytes = append(p.history, p.current), p.bytes+p.current.bytes
	p.current = sentFrame{serial: p.current.serial + 1, parts: make([]sentPart, 0, len(p.current.parts))}
	for len(p.history) > 1 && (p.bytes > historyBytes || p.now-p.history[0].at > HistoryTime) {
		p.bytes -= p.history[0].bytes
		p.history[0] = sentFrame{}
		p.history = p.history[1:]
	}
}

// RepeatLast is for a publisher that has no more frames. It sends the last one's manifest again, lest that was lost.
func (p *Publisher) RepeatLast() {
	for _, frame := range p.history[max(len(p.history)-1, 0):] {
		for _, sent := range frame.parts {
			if sent.Key == manifestKey {
				p.send(sent.subject(), sent.message)
			}
		}
	}
}

func (p *Publisher) takeRequest(from ID, data []byte) error {
	r, err := p.requests.Read(data)
	if err != nil {
		return err
	}
	for _, key := range r.Snapshots {
		if w := (Want{from, key}); key >= FirstKey && !p.wanted[w] && len(p.wants) < maxWants {
			p.wants, p.wanted[w] = append(p.wants, w), true
		}
	}
	budget := resendBytes
	for _, m := range r.Missing[:min(len(r.Missing), askWindow)] {
		if budget <= 0 || m.Serial >= p.current.serial {
			break
		}
		oldest := p.current.serial - uint64(len(p.history))
		if m.Serial < oldest {
			p.send(from.subject(), binary.LittleEndian.AppendUint64(appendHeader(nil, kindTooLate, p.id), m.Serial))
			break
		}
		budget -= p.resend(from, &p.history[m.Serial-oldest], m.Bodies)
	}
	return nil
}

// resend returns how many bytes it has sent.
func (p *Publisher) resend(to ID, frame *sentFrame, bodies []address) (bytes int) {
	asked := make(map[address]bool, len(bodies))
	for _, a := range bodies {
		asked[a] = a.For == 0 || a.For == to
	}
	for _, sent := range frame.parts {
		if asked[sent.address] {
			p.stats.Resent++
			bytes += len(sent.message)
			p.send(to.subject(), sent.message)
		}
	}
	return bytes
}
