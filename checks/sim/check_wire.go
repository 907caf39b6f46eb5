package sim

import "github.com/repgraph/repgraph/netcore/memory"

// A wire watches the packets of one session.
type wire struct {
	// The tap sets these on a worker, and each frame's check clears them.
	bytes, largest int
	marked         []uint64

	digest  uint64 // of every packet, in both directions
	allowed map[uint64]struct{}
	credit  float64 // a bucket of its own, so that every window of frames is checked
}

func (w *wire) tap(direction memory.Direction, packet []byte) {
	w.digest = mixBytes(w.digest, packet)
	if direction == memory.ToClient {
		w.bytes, w.largest = w.bytes+len(packet), max(w.largest, len(packet))
		w.marked = appendMarked(w.marked, packet)
	}
}

func (w *wire) allow(secret uint64) { w.allowed[secret] = struct{}{} }

// checkWire checks what the server has sent a session in this frame.
func (r *run) checkWire(s *session) {
	w := &s.wire
	for _, bits := range w.marked {
		if _, allowed := w.allowed[bits]; allowed {
			r.reach("secret found on the wire")
		} else if name, known := r.secrets[bits]; known {
			r.fail(secrecy, "a packet to %v has a value of %s, %#x, that it was never to see", s, name, bits)
		}
	}
	const transportOverhead = 40
	if w.largest+transportOverhead > r.rules.packetSize {
		r.fail(bounds, "%v is sent %d bytes in one packet, with a packet_size of %d", s, w.largest, r.rules.packetSize)
	}
	if s.isPlanned() {
		r.checkBudget(s)
		r.checkSilence(s)
	}
	w.bytes, w.largest, w.marked = 0, 0, w.marked[:0]
}

func (r *run) checkBudget(s *session) {
	w, rate := &s.wire, r.rules.bandwidth
	if s.bandwidth != 0 {
		rate = s.bandwidth
	}
	if rate == 0 {
		return
	}
	// The last enter, the last update and the last call of a frame may each overrun.
	perFrame := float64(rate) / float64(r.rules.tickRate)
	overrun := 3 * 1200.0
	if !r.has(LargeState | Collections | LargeCalls) {
		overrun = 1000
	}
	w.credit = min(w.credit+perFrame, perFrame*float64(r.rules.burstFrames)) - float64(w.bytes)
	if w.credit < 0 {
		r.reach("budget spent")
	}
	if w.credit < -overrun-perFrame*float64(r.rules.burstFrames)/2 {
		r.fail(bounds, "%v has been sent %.0f bytes more than its %d a second allow", s, -w.credit, rate)
	}
}
