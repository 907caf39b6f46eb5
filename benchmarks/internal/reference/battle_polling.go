package reference

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/benchmarks/internal/battle"
	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/spatial"
)

// slowestPeriod is that of the furthest band, in frames.
const slowestPeriod = 4

// battlePolling is the classic replication graph in a battle. It works as [polling] does, but with
// periods by distance, a change time for each field, a field for owners, short-lived actors and calls.
type battlePolling struct {
	grid
	w     *battle.World
	cells [][]uint32
	// actors has the units, and then a place for each shot in flight.
	actors []battleActor
	shots  map[int]uint32 // by serial
	unused []uint32
	conns  []battleConn
	models map[string]uint64
	queue  []candidate
}

type battleActor struct {
	at        workload.Body
	span      span
	shot      battle.Shot
	polled    uint32
	shadow    fields
	changedAt [fieldCount]uint32
}

type battleConn struct {
	channels map[uint32]*pollingChannel
	numbers  channelNumbers
}

func newBattlePolling(w *battle.World) *battlePolling {
	const cellSize = 100
	g := grid{cellSize, int(w.Side/cellSize) + 1}
	p := &battlePolling{
		grid: g, w: w, cells: make([][]uint32, g.across*g.across), actors: make([]battleActor, w.Actors),
		shots: map[int]uint32{}, conns: make([]battleConn, w.Conns), models: map[string]uint64{},
	}
	for i, u := range w.Units {
		p.actors[i].span = noSpan()
		p.move(uint32(i), u.Pos)
		if _, known := p.models[u.Model]; !known {
			p.models[u.Model] = uint64(len(p.models))
		}
	}
	for i := range p.conns {
		p.conns[i].channels = map[uint32]*pollingChannel{}
	}
	return p
}

func (p *battlePolling) isUnit(id uint32) bool { return int(id) < p.w.Actors }

func (p *battlePolling) move(id uint32, to spatial.Vec3) {
	a := &p.actors[id]
	a.at = workload.Body{X: float32(to.X), Y: float32(to.Y), Z: float32(to.Z)}
	p.list(id, p.around(&a.at, cullDistance))
}

// list puts an actor in some cells, and takes it out of the rest.
func (p *battlePolling) list(id uint32, now span) {
	old := p.actors[id].span
	if old == now {
		return
	}
	p.each(old, now, func(c int) {
		list := p.cells[c]
		list[slices.Index(list, id)] = list[len(list)-1]
		p.cells[c] = list[:len(list)-1]
	})
	p.each(now, old, func(c int) { p.cells[c] = append(p.cells[c], id) })
	p.actors[id].span = now
}

// follow takes in the world's last step. A shot's place is used again no sooner than
// the next frame, by when its channels have closed.
func (p *battlePolling) follow() {
	for _, i := range p.w.Changed {
		p.move(uint32(i), p.w.Units[i].Pos)
	}
	for _, shot := range p.w.Fired {
		if len(p.unused) == 0 {
			p.unused = append(p.unused, uint32(len(p.actors)))
			p.actors = append(p.actors, battleActor{span: noSpan()})
		}
		p.shots[shot.Serial] = p.unused[len(p.unused)-1]
		p.unused = p.unused[:len(p.unused)-1]
	}
	for _, shot := range p.w.Shots {
		id := p.shots[shot.Serial]
		p.actors[id].shot = shot
		p.move(id, shot.Pos)
	}
	for _, shot := range p.w.Landed {
		id := p.shots[shot.Serial]
		p.list(id, noSpan())
		p.unused = append(p.unused, id)
		delete(p.shots, shot.Serial)
	}
}

func (p *battlePolling) frame(frame uint32, out *sink) {
	p.follow()
	for i := range p.conns {
		p.gather(frame, i)
		slices.SortFunc(p.queue, func(a, b candidate) int { return cmp.Compare(a.priority, b.priority) })
		for _, c := range p.queue {
			p.replicate(frame, i, c.actor, out)
		}
		p.call(i, out)
		p.sweep(frame, &p.conns[i], out)
		out.flush(i)
	}
}

// gather keeps the channels of the actors in range open, and fills the queue with those that are due.
func (p *battlePolling) gather(frame uint32, conn int) {
	viewer := &p.actors[conn].at
	p.queue = p.queue[:0]
	for _, id := range p.cells[p.cellOf(viewer)] {
		d := p.actors[id].at.DistanceSq(viewer)
		if d > cullDistance*cullDistance {
			continue
		}
		ch := p.conns[conn].channels[id]
		if ch != nil {
			ch.closeAt = frame + closeFrames
		}
		if ch == nil || !p.isUnit(id) || (frame+id)%periodAt(d) == 0 {
			p.queue = append(p.queue, candidate{d, id})
		}
	}
}

// periodAt gives the default bands of repgraph's spatial_frequency.
func periodAt(distanceSq float32) uint32 {
	const band = cullDistance / 3
	switch {
	case distanceSq <= band*band:
		return 1
	case distanceSq <= 2*band*2*band:
		return 2
	}
	return slowestPeriod
}

// poll finds which of an actor's fields have changed, at most once a frame.
func (p *battlePolling) poll(frame, id uint32) *battleActor {
	a := &p.actors[id]
	if a.polled == frame {
		return a
	}
	now := p.fieldsOf(id)
	for i := range now {
		if now[i] != a.shadow[i] {
			a.changedAt[i] = frame
		}
	}
	a.shadow, a.polled = now, frame
	return a
}

func (p *battlePolling) fieldsOf(id uint32) fields {
	if p.isUnit(id) {
		return unitFields(&p.w.Units[id])
	}
	return shotFields(&p.actors[id].shot)
}

// replicate writes what a connection lacks of an actor.
func (p *battlePolling) replicate(frame uint32, conn int, id uint32, out *sink) {
	a, ch := p.poll(frame, id), p.conns[conn].channels[id]
	var mask uint64
	for i := range fieldCount {
		if ch == nil && a.shadow[i] != 0 || ch != nil && a.changedAt[i] > ch.sentAt {
			mask |= 1 << i
		}
	}
	if !p.w.Owns(conn, int(id)) {
		mask &^= 1 << fieldStamina
	}
	switch {
	case ch == nil:
		ch = p.open(frame, &p.conns[conn], id, out)
	case mask == 0:
		return
	default:
		out.header(ch.number, kindFields)
	}
	out.fields(mask, &a.shadow)
	out.updates++
	ch.sentAt = frame
}

// open writes the start of an actor's first record. A model goes as a number that both sides know.
func (p *battlePolling) open(frame uint32, conn *battleConn, id uint32, out *sink) *pollingChannel {
	ch := &pollingChannel{number: conn.numbers.take(), closeAt: frame + closeFrames}
	conn.channels[id] = ch
	out.header(ch.number, kindOpen)
	out.put(uint64(id), actorBits)
	if p.isUnit(id) {
		out.text(p.w.Units[id].Title)
		out.put(p.models[p.w.Units[id].Model], 8)
	}
	return ch
}

// call writes the frame's calls on the actors that a connection has.
func (p *battlePolling) call(conn int, out *sink) {
	channels := p.conns[conn].channels
	for _, i := range p.w.Shouted {
		if ch := channels[uint32(i)]; ch != nil {
			out.header(ch.number, kindShout)
			out.text(battle.Cry)
		}
	}
	for _, shot := range p.w.Landed {
		if ch := channels[uint32(shot.Target)]; ch != nil {
			out.header(ch.number, kindHit)
			out.put(uint64(shot.Damage), 16)
		}
		if shot.Killed && shot.Shooter == conn {
			out.header(0, kindReward)
			out.put(uint64(shot.Damage), 16)
		}
	}
}

// sweep closes the channels of the actors that have been out of range for long enough, or have landed.
func (p *battlePolling) sweep(frame uint32, conn *battleConn, out *sink) {
	for id, ch := range conn.channels {
		if ch.closeAt < frame || !p.isUnit(id) && p.actors[id].span == noSpan() {
			out.header(ch.number, kindClose)
			conn.numbers.free = append(conn.numbers.free, ch.number)
			delete(conn.channels, id)
		}
	}
}
