package reference

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/benchmarks/workload"
)

// polling is the classic replication graph, with dormancy. Each actor is listed in every cell that
// its cull circle touches. Every frame, each connection walks its cell's movers and its own copy of
// the cell's sleepers, sorts by priority, polls for changes (once a frame, shared) and sweeps its
// channels. A sleeper is sent once and then stays on the client.
type polling struct {
	grid
	w      *workload.World
	cells  []pollingCell
	actors []polledActor
	conns  []pollingConn
	queue  []candidate
}

type pollingCell struct {
	movers, sleepers []uint32
	unsent           map[int]*[]uint32 // by connection: the sleepers it may still need
}

type polledActor struct {
	shadow         state
	polled, poseAt uint32
	span           span
}

type pollingConn struct {
	channels map[uint32]*pollingChannel
	dormant  map[uint32]bool
	numbers  channelNumbers
}

type pollingChannel struct {
	number          uint16
	sentAt, closeAt uint32
}

type candidate struct {
	priority float32
	actor    uint32
}

func newPolling(w *workload.World) loop {
	g := newGrid(w, 100)
	p := &polling{grid: g, w: w, cells: make([]pollingCell, g.across*g.across),
		actors: make([]polledActor, w.Actors), conns: make([]pollingConn, w.Conns)}
	for i := range p.cells {
		p.cells[i].unsent = map[int]*[]uint32{}
	}
	for i := range p.actors {
		p.actors[i].span = noSpan()
		if i >= w.Movers {
			p.each(p.around(&w.Bodies[i], cullDistance), noSpan(), func(c int) {
				p.cells[c].sleepers = append(p.cells[c].sleepers, uint32(i))
			})
		}
	}
	for i := range p.conns {
		p.conns[i] = pollingConn{channels: map[uint32]*pollingChannel{}, dormant: map[uint32]bool{}}
	}
	return p
}

// place lists a mover in the cells from which it may be seen.
func (p *polling) place(id uint32) {
	old, now := p.actors[id].span, p.around(&p.w.Bodies[id], cullDistance)
	if old == now {
		return
	}
	p.each(old, now, func(c int) {
		list := p.cells[c].movers
		list[slices.Index(list, id)] = list[len(list)-1]
		p.cells[c].movers = list[:len(list)-1]
	})
	p.each(now, old, func(c int) { p.cells[c].movers = append(p.cells[c].movers, id) })
	p.actors[id].span = now
}

// flushDormancy makes a sleeper due again for those who have been near it.
func (p *polling) flushDormancy(id uint32) {
	p.each(p.around(&p.w.Bodies[id], cullDistance), noSpan(), func(c int) {
		for conn, unsent := range p.cells[c].unsent {
			delete(p.conns[conn].dormant, id)
			*unsent = append(*unsent, id)
		}
	})
}

func (p *polling) frame(frame uint32, out *sink) {
	for _, id := range p.w.Changed {
		if int(id) < p.w.Movers {
			p.place(id)
		} else {
			p.flushDormancy(id)
		}
	}
	for i := range p.conns {
		conn := &p.conns[i]
		p.gather(i)
		slices.SortFunc(p.queue, func(a, b candidate) int { return cmp.Compare(a.priority, b.priority) })
		for _, c := range p.queue {
			p.replicate(frame, conn, c.actor, out)
		}
		for id, ch := range conn.channels {
			if ch.closeAt < frame {
				out.header(ch.number, kindClose)
				conn.numbers.free = append(conn.numbers.free, ch.number)
				delete(conn.channels, id)
			}
		}
		out.flush(i)
	}
}

// gather fills the queue with the actors that a connection must look at.
func (p *polling) gather(conn int) {
	viewer := &p.w.Bodies[conn]
	cell := &p.cells[p.cellOf(viewer)]
	p.queue = p.queue[:0]
	offer := func(id uint32) {
		if d := p.w.Bodies[id].DistanceSq(viewer); d <= cullDistance*cullDistance {
			p.queue = append(p.queue, candidate{d, id})
		}
	}
	for _, id := range cell.movers {
		offer(id)
	}
	unsent := cell.unsent[conn]
	if unsent == nil {
		clone := slices.Clone(cell.sleepers)
		unsent, cell.unsent[conn] = &clone, &clone
	}
	*unsent = slices.DeleteFunc(*unsent, func(id uint32) bool { return p.conns[conn].dormant[id] })
	for _, id := range *unsent {
		offer(id)
	}
}

// replicate polls an actor, and writes what the connection lacks of it.
func (p *polling) replicate(frame uint32, conn *pollingConn, id uint32, out *sink) {
	a := &p.actors[id]
	if a.polled != frame {
		now := quantize(&p.w.Bodies[id])
		if now != a.shadow {
			a.poseAt = frame
		}
		a.shadow, a.polled = now, frame
	}
	if int(id) >= p.w.Movers {
		out.open(1<<channelBits-1, id, a.shadow)
		conn.dormant[id] = true
		return
	}
	ch := conn.channels[id]
	if ch == nil {
		ch = &pollingChannel{number: conn.numbers.take()}
		conn.channels[id] = ch
		out.open(ch.number, id, a.shadow)
	} else if a.poseAt > ch.sentAt {
		out.header(ch.number, kindFull)
		out.pose(a.shadow)
		out.updates++
	}
	ch.sentAt, ch.closeAt = frame, frame+closeFrames
}
