package replication

import (
	"iter"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/backstage"
	"github.com/repgraph/repgraph/internal/layout"
)

// A back is the server as the recorder and the inspector see it.
type back Server

func init() {
	backstage.Of = func(server any) backstage.Server {
		s, _ := server.(*Server)
		return (*back)(s)
	}
}

// Weigh implements [backstage.Server].
func (b *back) Weigh(p *graph.Plan, a graph.Actor, number graph.Channel, add func(field string, bits int)) {
	s := (*Server)(b)
	c, o := s.ConnOf(p.Conn), s.world.actor(a)
	if c == nil || o == nil || c.ended() || int(number) >= len(c.channels) || slices.Contains(p.Unsent, number) {
		return
	}
	base := c.ledger.baseFor(o)
	if shared := &s.world.shared; !o.store.table.HasHistory() && shared.byIndex[a.Index].stamp.isFor(s.frame) {
		base = max(min(base, shared.base), 1)
	}
	if ch := &c.channels[number]; c.behind.has(number) {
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

// Fields implements [backstage.Server].
func (b *back) Fields(id layout.ID, to graph.Conn) iter.Seq[backstage.Field] {
	return func(yield func(backstage.Field) bool) {
		s, o, traits := (*Server)(b), b.world.byID[id], layout.Simulated
		if o == nil {
			return
		}
		if c := s.ConnOf(to); c != nil {
			traits = s.traits(c, o.root())
		}
		traits |= layout.Initial
		admitted := o == o.root() || o.extras.part.effectiveCondition().Admits(traits)
		l, visible := o.store.def.layout, o.visible(traits)
		for i, f := range l.Fields {
			field := backstage.Field{
				Name: f.Name, Condition: f.Condition.String(),
				Value: l.Value(i, o.state).Interface(), Visible: admitted && visible.Has(i),
			}
			if !yield(field) {
				return
			}
		}
	}
}
