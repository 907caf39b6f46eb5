package reference

import (
	"fmt"

	"github.com/repgraph/repgraph/benchmarks/workload"
)

// replica decodes one connection's stream, so that a figure is only given for correct output.
type replica struct {
	actorOf map[uint16]uint32
	states  map[uint32]state
}

func newReplica() *replica { return &replica{map[uint16]uint32{}, map[uint32]state{}} }

func (r *replica) apply(w *bitWriter) {
	in := bitReader{from: w}
	get := func(n uint) uint32 { return uint32(in.get(n)) }
	nearest := func(old uint32) uint32 { return old + uint32(int8(get(8)-old)) }
	for in.at < w.bits {
		channel, kind := uint16(get(channelBits)), get(3)
		actor := r.actorOf[channel]
		s := r.states[actor]
		switch kind {
		case kindClose:
			delete(r.states, actor)
			delete(r.actorOf, channel)
			continue
		case kindOpen:
			actor, s.health = get(20), uint16(get(16))
			r.actorOf[channel] = actor
			fallthrough
		case kindFull:
			s.x, s.y, s.z, s.yaw = get(21), get(21), get(14), uint8(get(8))
		case kindHealth:
			s.health = uint16(get(16))
		case kindLow8:
			s.x, s.y, s.z, s.yaw = nearest(s.x), nearest(s.y), nearest(s.z), uint8(get(8))
		}
		r.states[actor] = s
	}
}

// check compares the replica of connection 0 with a scan of the whole world.
func (r *replica) check(w *workload.World, sleepersStay bool) error {
	for i := range w.Bodies {
		b := &w.Bodies[i]
		got, held := r.states[uint32(i)]
		d := b.DistanceSq(&w.Bodies[0])
		if d <= cullDistance*cullDistance && (!held || got != quantize(b)) {
			return fmt.Errorf("actor %d: client has %v (held: %v), server has %v", i, got, held, quantize(b))
		}
		const drift = 2.5 // metres that two walkers can part while a channel closes
		if held && d > (cullDistance+drift)*(cullDistance+drift) && (i < w.Movers || !sleepersStay) {
			return fmt.Errorf("actor %d is still held far out of range", i)
		}
	}
	return nil
}
