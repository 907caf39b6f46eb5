package replication

import (
	"iter"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
)

// The phases that a server adds around those of its graph.
const (
	PhaseReceive graph.Phase = "receive" // tasks, acks and commands
	PhaseGame    graph.Phase = "game"    // all between Receive and Send
	PhaseCommit  graph.Phase = "commit"  // changes are found and encoded
	PhaseFlush   graph.Phase = "flush"   // transports write their packets out
)

// SetProbe replaces the one probe of the server and its graph. Nil removes it.
// With a custom [Driver], the probe gets no plans.
func (s *Server) SetProbe(p graph.Probe) {
	if s.probe = p; p != nil {
		p = stepProbe{p}
	}
	if s.graph != nil {
		s.graph.SetProbe(p)
	}
}

func (s *Server) beginPhase(phase graph.Phase) {
	if s.probe != nil {
		s.probe.Begin(phase)
	}
}

// beginStep names the phase for a custom driver. A graph names its own.
func (s *Server) beginStep() {
	if s.graph == nil {
		s.beginPhase(graph.PhaseConnections)
	}
}

// A stepProbe hides the end of the graph's step, which is not that of the frame.
type stepProbe struct{ graph.Probe }

func (p stepProbe) Begin(phase graph.Phase) {
	if phase != graph.PhaseIdle {
		p.Probe.Begin(phase)
	}
}

// Weigh calls add with the bits that each field took in one enter or update of a
// plan. The record's own bits come under "(header)", and those of subobjects and
// teleports under "(subobjects)". It is for [graph.Probe.Planned] to call.
func (s *Server) Weigh(p *graph.Plan, a graph.Actor, number graph.Channel, add func(field string, bits int)) {
	c, o := s.ConnOf(p.Conn), s.world.actor(a)
	if c == nil || o == nil || c.ended() || int(number) >= len(c.channels) || slices.Contains(p.Unsent, number) {
		return
	}
	base := c.ledger.baseFor(o)
	if shared := &s.world.shared; !o.store.table.HasHistory() && shared.byIndex[a.Index].frame == uint32(s.frame) {
		base = max(min(base, shared.base), 1)
	}
	if ch := &c.channels[number]; c.isBehind(number) {
		if parcel := ch.parcel(); parcel != nil && parcel.frame != s.frame {
			return // it is counted once, when it is frozen
		}
		if base = ch.base; ch.is(opening) {
			base = 0
		}
	}
	w, traits := s.senders[p.Worker], s.traits(c, o)
	enc := w.cache.get(o, traits, base, s.frame)
	if !enc.any {
		return
	}
	e := &w.cache.encoder
	e.reset()
	writeRecordHeader(&e.out, enc.kind, number, w.width)
	rest := e.out.Len() + enc.size
	e.weigh(o, traits, base, s.frame, func(field string, bits int) {
		add(field, bits)
		rest -= bits
	})
	add("(header)", rest)
}

// weigh takes apart the open or the update that the encoder would write.
func (e *encoder) weigh(o *object, traits layout.Traits, base, frame graph.Frame, add func(field string, bits int)) {
	st, x := o.store, o.extras
	addField := func(field, bits int) { add(st.def.layout.Fields[field].Name, bits) }
	if base != 0 {
		st.table.WeighUpdate(&e.out, o.row, base, o.visible(traits), addField)
	} else {
		baseline := st.defaults
		if x != nil && x.placed != nil {
			baseline = x.placed.baseline
		}
		st.table.WeighOpen(&e.out, o.row, baseline, o.visible(traits|layout.Initial), addField)
	}
	if e.reset(); x != nil && e.extension(o, traits, base, frame) {
		add("(subobjects)", e.out.Len())
	}
}

// A Field is one replicated field of an object, for tools to show.
type Field struct {
	// Name is the path from the class's struct, such as "Stats.Health".
	Name string
	// Condition is that of its tag, or empty for everyone.
	Condition string
	// Value is a shallow copy of what the game has stored.
	Value any
	// Visible says that the connection may be sent it.
	Visible bool
}

// Fields yields the object's replicated fields as they stand toward a connection
// or, with nil, toward one that is nothing special to it.
func (h Object) Fields(to *Conn) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		if !h.Alive() {
			return
		}
		o, traits := h.o, layout.Simulated
		if to != nil {
			traits = h.server().traits(to, o.root())
		}
		traits |= layout.Initial
		admitted := o == o.root() || o.extras.part.effectiveCondition().Admits(traits)
		l, visible := o.store.def.layout, o.visible(traits)
		for i, f := range l.Fields {
			if !yield(Field{f.Name, f.Condition.String(), l.Value(i, o.state).Interface(), admitted && visible.Has(i)}) {
				return
			}
		}
	}
}
