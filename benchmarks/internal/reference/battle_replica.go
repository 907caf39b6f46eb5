package reference

import (
	"fmt"

	"github.com/repgraph/repgraph/benchmarks/internal/battle"
)

// battleReplica decodes connection 0's stream in a battle.
type battleReplica struct {
	units    int
	channels map[uint64]*heldActor
}

type heldActor struct {
	id     uint32
	title  string
	model  uint64
	fields fields
}

func newBattleReplica(units int) *battleReplica {
	return &battleReplica{units, map[uint64]*heldActor{}}
}

func (r *battleReplica) apply(w *bitWriter) {
	for in := (bitReader{from: w}); in.at < w.bits; {
		channel := in.get(channelBits)
		switch in.get(3) {
		case kindOpen:
			a := &heldActor{id: uint32(in.get(actorBits))}
			if int(a.id) < r.units {
				a.title, a.model = in.text(), in.get(8)
			}
			in.fields(&a.fields)
			r.channels[channel] = a
		case kindFields:
			in.fields(&r.channels[channel].fields)
		case kindClose:
			delete(r.channels, channel)
		case kindHit, kindReward:
			in.get(16)
		case kindShout:
			in.text()
		}
	}
}

// check compares the replica with a scan of the whole world.
func (r *battleReplica) check(p *battlePolling) error {
	held := map[uint32]heldActor{}
	for _, a := range r.channels {
		held[a.id] = *a
	}
	want := map[uint32]heldActor{}
	for i := range p.w.Units {
		u := &p.w.Units[i]
		f := unitFields(u)
		if !p.w.Owns(0, i) {
			f[fieldStamina] = 0
		}
		want[uint32(i)] = heldActor{uint32(i), u.Title, p.models[u.Model], f}
	}
	for _, shot := range p.w.Shots {
		id := p.shots[shot.Serial]
		want[id] = heldActor{id: id, fields: shotFields(&shot)}
	}
	for id, a := range want {
		if p.actors[id].at.DistanceSq(&p.actors[0].at) > cullDistance*cullDistance {
			continue
		}
		if held[id] != a {
			return fmt.Errorf("actor %d: client has %v, server has %v", id, held[id], a)
		}
		delete(held, id)
	}
	if len(held) > 0 {
		return fmt.Errorf("%d actors are still held that are gone or out of range", len(held))
	}
	return nil
}

func (r *bitReader) fields(into *fields) {
	mask := r.get(fieldBuffs)
	if r.get(1) == 1 {
		mask |= r.get(battle.BuffSlots) << fieldBuffs
	}
	for i := range into {
		if mask>>i&1 != 0 {
			into[i] = r.get(widthOf(i))
		}
	}
}

func (r *bitReader) text() string {
	text := make([]byte, r.get(8))
	for i := range text {
		text[i] = byte(r.get(8))
	}
	return string(text)
}
