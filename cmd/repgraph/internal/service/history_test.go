package service

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
)

var seeds = flag.Uint64("seeds", 12, "how many random histories to try")

// A history makes up batches. It fills whatever tables the protocol has, by the
// names of their columns, so that a new table cannot go untested. IDs are few, so
// they are reused and rows meet; and now and then one is wrong.
type history struct {
	*rand.Rand
	world         *embedded
	actors, conns []uint64
	key           pb.Settings_Key
}

func pick[T any](h *history, from ...T) T { return from[h.IntN(len(from))] }

// id returns one of the living or, rarely, any. They use all 64 bits.
func (h *history) id(living []uint64, of int) uint64 {
	if len(living) == 0 || h.IntN(300) == 0 {
		return math.MaxUint64 - uint64(h.IntN(of))
	}
	return pick(h, living...)
}

func (h *history) newID(living *[]uint64, of int) uint64 {
	id := h.id(nil, of)
	for try := 0; try < 5 && slices.Contains(*living, id); try++ {
		id = h.id(nil, of)
	}
	*living = append(*living, id)
	return id
}

func (h *history) value(table, column protoreflect.Name) any {
	switch {
	case table == "connects":
		return h.newID(&h.conns, 12)
	case table == "spawns" && column == "actor":
		return h.newID(&h.actors, 80)
	case table == "add_groups", table == "remove_groups":
		return pick(h, "green", "green", "blue")
	case table == "disconnects", table == "clear_viewers", column == "connection",
		column == "id" && (table == "group_connections" || table == "connection_scopes"):
		return h.id(h.conns, 12)
	case table == "extents" && column != "actor":
		return h.Float64()*20 - 0.05
	}
	switch column {
	case "x", "y", "z", "direction_x", "direction_y", "direction_z":
		if h.IntN(1000) == 0 {
			return pick(h, math.NaN(), math.Inf(-1), 2e10)
		}
		return h.Float64()*80 - 40
	case "class":
		return pick(h, "Player", "Monster", "Monster", "Chest", "Chest", "Match", "Item", "Item", "Debris")
	case "group":
		return pick(h, "red", "red", "red", "red", "green")
	case "level":
		return pick(h, "cave", "tower")
	case "on":
		return h.IntN(3) > 0
	case "enter_bytes", "update_bytes", "bytes_per_second":
		return pick[uint32](h, 0, 5, 60, 900)
	case "scope":
		return pick[uint32](h, 0, 0, 1, 2)
	case "mode":
		return protoreflect.EnumNumber(1 + h.IntN(5))
	case "key":
		h.key = pb.Settings_Key(1 + h.IntN(10))
		return h.key.Number()
	case "value":
		switch h.key {
		case pb.Settings_KEY_RESET:
			return 0.0
		case pb.Settings_KEY_CULL_2D, pb.Settings_KEY_KEEP, pb.Settings_KEY_AUTO_FLUSH:
			return pick(h, 0.0, 1)
		}
		return pick(h, 2, 3, 5, 30, 90, -1, math.Inf(1))
	}
	return h.id(h.actors, 80)
}

func (h *history) next() *pb.Batch {
	h.actors, h.conns = slices.Sorted(maps.Keys(h.world.actors)), slices.Sorted(maps.Keys(h.world.conns))
	b := &pb.Batch{More: h.IntN(8) == 0}
	fields := b.ProtoReflect().Descriptor().Fields()
	for i := 1; i < fields.Len(); i++ {
		field := fields.Get(i)
		rows := 1 + h.IntN(3)
		switch name := field.Name(); {
		case name == "lost_leaves": // the graph has no counterpart; see TestClientsConverge…
		case name == "moves" && len(h.actors) > 0:
			h.fill(b, field, h.IntN(12))
		case name == "spawns" && len(h.actors) < 30, name == "connects" && len(h.conns) < 4:
			h.fill(b, field, rows)
		case name == "asleep", name == "disconnects", name == "remove_groups":
			h.fill(b, field, h.IntN(16)/15)
		case h.IntN(5) == 0:
			h.fill(b, field, rows)
		}
	}
	if b.Viewers != nil {
		slices.Sort(b.Viewers.Connection)
	}
	if b.Owners != nil && len(b.Owners.OwnerActor) > 0 {
		b.Owners.Connection = nil
	}
	return b
}

func (h *history) fill(b *pb.Batch, field protoreflect.FieldDescriptor, rows int) {
	lists, names := []protoreflect.List{}, []protoreflect.Name{}
	if target := b.ProtoReflect().Mutable(field); field.IsList() {
		lists, names = append(lists, target.List()), append(names, "")
	} else {
		for i := range field.Message().Fields().Len() {
			if column := field.Message().Fields().Get(i); column.Number() < firstOptionalColumn || h.IntN(2) == 0 {
				lists, names = append(lists, target.Message().Mutable(column).List()), append(names, column.Name())
			}
		}
	}
	for range rows {
		for i, list := range lists {
			list.Append(protoreflect.ValueOf(h.value(field.Name(), names[i])))
		}
	}
}

func TestPlansEqualTheEmbeddedGraphsAndRefusalsItsErrors(t *testing.T) {
	r := start(t, Config{Workers: 3})
	applied, causes, reasons := map[protoreflect.Name]bool{}, map[pb.Refusal_Cause]bool{}, map[pb.Reason]bool{}
	for seed := range *seeds {
		g, h := r.open(fmt.Sprint(seed)), history{Rand: rand.New(rand.NewPCG(seed, 0)), world: newEmbedded()}
		var accepted []*pb.Batch
		for range 80 {
			b := h.next()
			got := must(g.ask(sending(b)))
			want, err := h.world.answer(b)
			if refusal := got.GetRefusal(); refusal != nil && err != nil {
				causes[refusal.Cause], h.world = true, newEmbedded(accepted...) // it was left half changed
				continue
			} else if refusal != nil || err != nil || !proto.Equal(got.GetPlans(), want) {
				t.Fatalf("seed %d: %v\ngave %v\nwant %v, %v", seed, b, got, want, err)
			}
			accepted = append(accepted, b)
			for field := range b.ProtoReflect().Range {
				applied[field.Name()] = true
			}
			for _, reason := range want.GetReasons() {
				reasons[reason] = true
			}
		}
		must(0, g.CloseSend())
	}
	if tables := new(pb.Batch).ProtoReflect().Descriptor().Fields().Len() - 1; len(applied) < tables || len(causes) < 4 || len(reasons) < 6 {
		t.Errorf("the histories met only the tables %v, the causes %v and the reasons %v", applied, causes, reasons)
	}
}

// A lossyLink delivers plans to clients, and hands back a share of them as lost
// a few frames later.
type lossyLink struct {
	*rand.Rand
	loss    float64
	holds   map[[2]uint64]bool // by connection and actor; false for a stale copy
	pending []loss
}

type loss struct {
	conn, actor uint64
	reason      pb.Reason // zero for an enter
}

func (l *lossyLink) deliver(p *pb.Plans) {
	var leave, enter uint32
	for row, conn := range p.GetConnection() {
		for end := leave + p.LeaveCount[row]; leave < end; leave++ {
			key := [2]uint64{conn, p.Leaves[leave]}
			if _, has := l.holds[key]; l.Float64() < l.loss {
				l.pending = append(l.pending, loss{conn, key[1], p.Reasons[leave]})
			} else if l.holds[key] = false; !has || p.Reasons[leave] != pb.Reason_REASON_KEPT {
				delete(l.holds, key)
			}
		}
		for end := enter + p.EnterCount[row]; enter < end; enter++ {
			if l.Float64() < l.loss {
				l.pending = append(l.pending, loss{conn: conn, actor: p.Enters[enter]})
			} else {
				l.holds[[2]uint64{conn, p.Enters[enter]}] = true
			}
		}
	}
}

// report puts some of the losses in a batch, and returns the rest.
func (l *lossyLink) report(b *pb.Batch) (rest []loss) {
	b.LostEnters, b.LostLeaves = new(pb.Pairs), new(pb.LostLeaves)
	for _, lost := range l.pending {
		switch enters, leaves := b.LostEnters, b.LostLeaves; {
		case l.Float64() < 2*l.loss:
			rest = append(rest, lost)
		case lost.reason == 0:
			enters.Connection, enters.Actor = append(enters.Connection, lost.conn), append(enters.Actor, lost.actor)
		default:
			leaves.Connection, leaves.Actor = append(leaves.Connection, lost.conn), append(leaves.Actor, lost.actor)
			leaves.Reason = append(leaves.Reason, lost.reason)
		}
	}
	return rest
}

func TestClientsConvergeWhenLostEntersAndLeavesAreHandedBack(t *testing.T) {
	for seed := range *seeds {
		w := must(newWorld(parse(rules), Limits{}.Resolved(), 2))
		h := history{Rand: rand.New(rand.NewPCG(seed, 1)), world: newEmbedded()}
		link := lossyLink{Rand: h.Rand, loss: 0.3, holds: map[[2]uint64]bool{}}
		for frame := range 104 {
			h.world.actors = w.actors
			for id, c := range w.conns {
				h.world.conns[id] = c.handle
			}
			b := h.next()
			if b.Disconnects = nil; frame >= 100 {
				// The link heals, and budgets no longer keep anything waiting.
				b, link.loss = &pb.Batch{Bandwidths: &pb.Bandwidths{
					Connection: slices.Sorted(maps.Keys(w.conns)), BytesPerSecond: slices.Repeat([]uint32{math.MaxUint32}, len(w.conns)),
				}}, 0
			}
			rest := link.report(b)
			if response := must(w.answer(b)); response.GetRefusal() == nil {
				link.pending = rest
				link.deliver(response.GetPlans())
			}
		}
		want := map[[2]uint64]bool{}
		for id, c := range w.conns {
			for actor := range w.actors {
				if s := must(w.explain(actor, id)).Status; s == pb.Explanation_STATUS_OPEN || s == pb.Explanation_STATUS_CLOSING {
					want[[2]uint64{c.id, actor}] = true
				}
			}
		}
		for key, fresh := range link.holds {
			if _, alive := w.actors[key[1]]; !alive {
				t.Errorf("seed %d: %d is a ghost", seed, key)
			} else if !fresh {
				delete(link.holds, key)
			}
		}
		for _, key := range slices.Concat(slices.Collect(maps.Keys(link.holds)), slices.Collect(maps.Keys(want))) {
			if link.holds[key] != want[key] {
				t.Errorf("seed %d: the client holds %d: %v, want %v", seed, key, link.holds[key], want[key])
			}
		}
	}
}

// FuzzBatch sends a world two batches. None may fail halfway, and a refused one
// must leave no trace beside a twin that never saw it.
func FuzzBatch(f *testing.F) {
	h := history{Rand: rand.New(rand.NewPCG(1, 2)), world: newEmbedded(batch(village))}
	for range 20 {
		f.Add(must(proto.Marshal(h.next())), must(proto.Marshal(h.next())))
	}
	p, limits := parse(rules), Limits{Actors: 200, Connections: 20}.Resolved()
	f.Fuzz(func(t *testing.T, first, second []byte) {
		w, twin := must(newWorld(p, limits, 2)), must(newWorld(p, limits, 1))
		for _, data := range [][]byte{must(proto.Marshal(batch(village))), first, second, nil, nil} {
			b := new(pb.Batch)
			if proto.Unmarshal(data, b) != nil {
				continue
			}
			got, err := w.answer(b)
			if err != nil {
				t.Fatal(err)
			}
			if got.GetRefusal() == nil && !proto.Equal(got, must(twin.answer(b))) {
				t.Fatalf("the twins differ after %v", b)
			}
			for actor := range w.actors {
				for conn := range w.conns {
					if !proto.Equal(must(w.explain(actor, conn)), must(twin.explain(actor, conn))) {
						t.Fatalf("the twins explain actor %d differently after %v", actor, b)
					}
				}
			}
		}
	})
}
