package replication

import (
	"errors"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/spatial"
)

// ErrUnmarked is the cause of the fault that [ServerConfig.FindUnmarkedWrites] reports.
var ErrUnmarked = errors.New("it was written to without Edit in the same frame, so clients will not see the change")

// commit brings the shadow of each edited object up to date, and tells the
// driver of those that really changed.
func (s *Server) commit() {
	w := &s.world
	s.poll()
	for i := 0; w.hooked && i < len(w.dirty); i++ {
		for _, hook := range w.dirty[i].store.hooks {
			if o := w.dirty[i]; !o.is(dying) {
				hook(o)
			}
		}
	}
	w.shared.begin(s.frame, s.usualLag(), s.driver.Workers())
	w.shared.count = len(w.dirty)
	outcomes := w.crew.commitPlain(s)
	for i := 0; i < len(w.dirty); i++ { //nolint:intrange // a subobject that changes adds its actor
		switch {
		case i >= len(outcomes):
			s.commitRest(w.dirty[i], 0)
		case !outcomes[i].done:
			s.commitRest(w.dirty[i], outcomes[i].change)
		case outcomes[i].change != 0:
			s.publish(w.dirty[i], &outcomes[i])
		}
	}
	w.dirty = w.dirty[:0]
	for _, o := range w.newborn {
		s.estimateEnter(o)
	}
	if s.config.FindUnmarkedWrites {
		s.findUnmarkedWrites()
	}
}

func (s *Server) poll() {
	for _, st := range s.world.stores {
		if !st.def.polled {
			continue
		}
		for _, o := range st.objects {
			if !o.is(dying) && s.driver.Due(o.root().actor) {
				o.mark()
			}
		}
	}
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
		var out outcome
		s.prepare(o, change, 0, &out)
		s.publish(o, &out)
	}
}

// An outcome is what the driver must be told of one actor's commit.
type outcome struct {
	position spatial.Vec3
	actor    graph.Actor
	change   layout.Change
	done     bool
	repriced bool
	offLimit bool
}

// prepare encodes an actor's change for the connections that will want it.
func (s *Server) prepare(o *object, change layout.Change, worker int, out *outcome) {
	s.price(o, s.world.shared.encode(o, worker), out)
	if out.change = change; change&layout.Moved != 0 {
		out.position = s.position(o)
	}
}

// price fills in an outcome for an update of so many bits. The driver needs only
// a rough cost, so it is not told of small changes.
func (s *Server) price(o *object, bits int, out *outcome) {
	out.actor, out.offLimit = o.actor, o.is(offLimit)
	cost := s.costOf(bits)
	if out.repriced = cost > o.cost+o.cost/4 || cost < o.cost-o.cost/4; out.repriced {
		o.cost = cost
	}
}

func (s *Server) publish(o *object, out *outcome) {
	if out.repriced {
		_ = s.driver.SetCost(out.actor, int(o.enterCost), int(o.cost)) // both are in range
	}
	if out.change&layout.Moved == 0 {
		_ = s.driver.Changed(out.actor) // it is alive
	} else if err := s.driver.Move(out.actor, out.position); err != nil || out.offLimit {
		s.moveRefused(o, err)
	}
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
	const typicalChannelBits = 10
	return uint16(min(uint(bits+typicalChannelBits+7)/8, uint(s.packetSize)))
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

func (s *Server) findUnmarkedWrites() {
	for _, st := range s.world.stores {
		for _, o := range st.objects {
			if st.def.polled || o.is(dying|dirty) {
				continue
			}
			field, differs := st.table.Differs(o.row, o.state)
			if differs && !o.is(suspect) {
				s.fault(o, field, ErrUnmarked)
			}
			if o.flags &^= suspect; differs {
				o.flags |= suspect
			}
		}
	}
}
