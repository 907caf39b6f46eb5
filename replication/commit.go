package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout"
)

// commit brings the shadow of each edited object up to date, and tells the
// driver of those that really changed.
func (s *Server) commit() {
	w := &s.world
	s.poll()
	for i := 0; w.hooked && i < len(w.dirty); i++ {
		s.runHooks(w.dirty[i])
	}
	w.shared.begin(s.frame, s.usualLag(), s.driver.Workers())
	w.shared.count = len(w.dirty)
	outcomes, moves := w.crew.commitPlain(s)
	hold := s.log.hold()
	for i := 0; i < len(outcomes); i++ {
		if i += s.publishMoves(outcomes[i:], moves[i:]); i == len(outcomes) {
			break
		}
		if out := outcomes[i]; !out.done {
			s.commitRest(w.dirty[i], out.change)
		} else if out.change != 0 {
			s.publish(w.dirty[i], out, &moves[i])
		}
	}
	s.log.release(hold)
	for i := len(outcomes); i < len(w.dirty); i++ { // a subobject that changes adds its actor, and a hook what it edits
		hold = s.log.hold()
		s.commitRest(w.dirty[i], 0)
		s.log.release(hold)
	}
	w.dirty = w.dirty[:0]
	for _, o := range w.newborn {
		s.estimateEnter(o)
	}
	s.auditWrites()
}

func (s *Server) runHooks(o *object) {
	for _, hook := range o.store.hooks {
		if o.is(dying) {
			return
		}
		s.fail(o, guard.Call("BeforeReplicate", func() { hook(o) }))
	}
}

// poll marks the objects of polled classes. A position decides relevancy, so it
// is looked at in every frame; and the driver never calls a sleeping actor due,
// nor one with a call to a single connection.
func (s *Server) poll() {
	for _, st := range s.world.stores {
		if !st.def.polled {
			continue
		}
		for _, o := range st.objects {
			if o.is(dying) {
				continue
			}
			if root := o.root(); st.positioned || s.driver.Due(root.actor) || s.sleeps(root.actor) || root.hasCalls() {
				o.mark()
			}
		}
	}
}

func (s *Server) sleeps(a graph.Actor) bool {
	if s.graph == nil {
		return false
	}
	mode := s.graph.Dormancy(a)
	return mode != graph.Awake && mode != graph.NeverDormant
}

// commitRest commits any object, going on from what commitPlain found.
func (s *Server) commitRest(o *object, change layout.Change) {
	if o.id == 0 {
		return // it was freed after being marked
	}
	s.world.committing = o
	change |= o.store.table.Commit(o.row, o.state, s.frame)
	news := change != 0 || o.is(stirred)
	o.flags &^= dirty | stirred
	switch {
	case !news || o.is(removed):
	case o.extras != nil && o.extras.part != nil:
		s.subobjectChanged(o)
	default:
		var move graph.Move
		s.publish(o, s.prepare(o, change, 0, &move), &move)
	}
}

// An outcome is what the driver must be told of one actor's commit. A graph.Move
// goes with it, which has the actor and, if that moved, its position.
type outcome struct {
	change   layout.Change
	done     bool
	repriced bool
	offLimit bool
}

// prepare encodes an actor's change for the connections that will want it.
func (s *Server) prepare(o *object, change layout.Change, worker int, move *graph.Move) outcome {
	if move.Actor = o.actor; change&layout.Moved != 0 {
		move.To = s.position(o)
	}
	return s.price(o, change, s.world.shared.encode(o, worker))
}

// price returns the outcome of an update of so many bits. The driver needs only a
// rough cost, so it is not told of small changes.
func (s *Server) price(o *object, change layout.Change, bits int) outcome {
	out := outcome{change: change, done: true, offLimit: o.is(offLimit)}
	if cost := s.costOf(bits); !o.costsAbout(uint(cost)) {
		o.cost, out.repriced = cost, true
	}
	return out
}

func (o *object) costsAbout(bytes uint) bool {
	cost := uint(o.cost)
	return bytes+cost/4-cost <= cost/4*2
}

func (s *Server) publish(o *object, out outcome, move *graph.Move) {
	if out.repriced {
		_ = s.driver.SetCost(move.Actor, int(o.enterCost), int(o.cost)) // both are in range
	}
	if out.change&layout.Moved == 0 {
		_ = s.driver.Changed(move.Actor) // it is alive
	} else if err := s.driver.Move(move.Actor, move.To); err != nil || out.offLimit {
		s.moveRefused(o, err)
	}
}

// publishMoves is publish for as many of the first outcomes as are nothing but
// good moves, and returns how many that is.
func (s *Server) publishMoves(outcomes []outcome, moves []graph.Move) (n int) {
	if s.graph == nil {
		return 0
	}
	const most = 1024 // as those after a refused one are looked at again
	for _, out := range outcomes[:min(len(outcomes), most)] {
		if out.change&layout.Moved == 0 || !out.done || out.repriced || out.offLimit {
			break
		}
		n++
	}
	n, _ = s.graph.MoveAll(moves[:n]) // publish meets the error again
	return n
}

func (s *Server) moveRefused(o *object, err error) {
	reported := o.is(offLimit)
	if o.flags &^= offLimit; err == nil {
		return
	}
	o.flags |= offLimit
	_ = s.driver.Changed(o.actor)
	if !reported {
		s.fault(o, "", err)
	}
}

// costOf returns the bytes of a record whose body has so many bits. What is
// larger than a packet goes as a parcel, which is budgeted apart.
func (s *Server) costOf(bits int) uint16 {
	return uint16(min(recordBytes(uint(bits)), uint(s.packetSize)))
}

func recordBytes(bodyBits uint) uint {
	const typicalChannelBits = 10
	return (bodyBits + typicalChannelBits + 7) / 8
}

func (s *Server) estimateEnter(o *object) {
	if o.is(removed) {
		return
	}
	e := s.world.shared.workers[0]
	e.reset()
	e.open(o, layout.Simulated, s.frame)
	o.enterCost = s.costOf(e.out.Len() + recordHeaderBits(0) + 10)
	if o.cost == 0 {
		o.cost = min(o.enterCost, 8)
	}
	_ = s.driver.SetCost(o.actor, int(o.enterCost), int(o.cost)) // both are in range
}
