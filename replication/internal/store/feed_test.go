package store_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/spatial"
)

type ship struct {
	Pos    spatial.Vec3 `rep:"position"`
	Hull   uint8
	Cargo  []uint16 `rep:"to=owner"`
	Orders uint8    `rep:"to=group"`
	Goal   int      `rep:"-"`
}

type cannon struct{ Shots uint8 }

type hail struct {
	Flag string `rep:"name"`
}

// A game is a world with no driver, whose actors' handles count up.
type game struct {
	*store.World
	handles uint32
}

func newCatalog(t *testing.T) *schema.Catalog {
	s, ships := &schema.Schema{Name: "sea"}, &schema.Class{Name: "Ship"}
	s.AddClass(&schema.Class{Name: "Cannon", Subobject: true}, reflect.TypeFor[cannon](), reflect.Value{})
	s.AddClass(ships, reflect.TypeFor[ship](), reflect.Value{})
	s.AddCall(&schema.Call{Name: "Hail", Target: ships, Reliable: true}, reflect.TypeFor[hail](), nil)
	catalog, err := s.Catalog()
	must(t, err)
	return catalog
}

func newGame(t *testing.T, catalog *schema.Catalog, serverID int) *game {
	log := fault.NewReporter(zerolog.Nop())
	log.OnFault(func(err error) { t.Error(err) })
	return &game{World: store.NewWorld(catalog, serverID, &log)}
}

func (g *game) spawn(at *wire.Placement) *store.Object {
	o := store.New(g.Classes()[1], &ship{Hull: 100})
	g.handles++
	if g.Spawn(o, at) {
		g.Bind(o, store.Handle{Index: g.handles, Generation: 1})
	}
	return o
}

func (g *game) commit() {
	g.BeginCommits(store.Lag{Mean: 1}, 1, 1000)
	for g.HasMarked() {
		g.Commit()
	}
}

func (g *game) endFrame() {
	g.NextFrame()
	g.FreeDying()
}

// act does one thing at random to the world.
func (g *game) act(t *testing.T, random *rand.Rand, catalog *schema.Catalog) {
	living := slices.DeleteFunc(slices.Concat(g.Classes()[0].Objects(), g.Classes()[1].Objects()), (*store.Object).IsDying)
	if len(living) < 3 {
		g.spawn(&wire.Placement{Name: strconv.Itoa(int(g.handles))})
		return
	}
	o := living[random.IntN(len(living))]
	root := o.Root()
	switch random.IntN(12) {
	case 0:
		g.spawn(nil)
	case 1:
		g.Attach(store.New(g.Classes()[0], &cannon{3}), o, "")
	case 2:
		g.Destroy(o)
	case 3:
		root.Teleport()
	case 4:
		root.SetAudience(store.Audience{Owner: store.Handle{Index: random.Uint32N(3)}, Group: strconv.Itoa(random.IntN(3))})
	case 5:
		_, err := root.SetReplicated("Hull", random.IntN(2) == 0)
		must(t, err)
	case 6:
		call, err := g.EncodeCall(catalog.Calls[0], 0, layout.PtrTo(&hail{strconv.Itoa(random.Int())}))
		must(t, err)
		root.AddCall(store.AddressedCall{Call: call})
	case 7:
		if carrier := living[random.IntN(len(living))].Root(); carrier.ID() < root.ID() { // so there is no cycle
			root.SetCarrier(carrier)
		} else {
			root.SetCarrier(nil)
		}
	case 8:
		field := "Cargo"
		if o != root {
			field = []string{"", "Shots"}[random.IntN(2)]
		}
		_, err := o.ShowTo(field, []store.Handle{{Index: random.Uint32N(3), Generation: 1}, {Index: random.Uint32N(3), Generation: 1}})
		must(t, err)
	default:
		state := layout.As[ship](root.State())
		state.Pos.X, state.Cargo, state.Goal = random.Float64(), append(state.Cargo, 1), random.Int()
		root.Mark()
		if o != root {
			layout.As[cannon](o.State()).Shots++
			o.Mark()
		}
	}
}

func openOf(o *store.Object, to store.Recipient) []byte {
	var e store.Encoder
	e.Open(o, to)
	return e.Out.Data()
}

func TestAWorldThatIsFilledFromAFeedIsACopy(t *testing.T) {
	catalog, random := newCatalog(t), rand.New(rand.NewPCG(1, 2))
	source, copied := newGame(t, catalog, 1), newGame(t, catalog, 2)
	source.Subscribe(func(e store.Event) { must(t, copied.Apply(e)) })

	for range 300 {
		for range 5 {
			source.act(t, random, catalog)
		}
		source.commit()
		copied.commit()

		if source.Len() != copied.Len() {
			t.Fatalf("the copy has %d objects, and the source %d", copied.Len(), source.Len())
		}
		for _, o := range source.Classes()[1].Objects() {
			if !o.IsDying() {
				wantSame(t, o, copied.Find(o.ID()))
			}
		}
		source.endFrame()
		copied.endFrame()
	}

	newest := source.spawn(nil).ID()
	copied.handles = source.handles
	if own := copied.spawn(nil).ID(); own <= newest {
		t.Errorf("the copy's own ID %d is not after %d", own, newest)
	}
}

func wantSame(t *testing.T, o, copied *store.Object) {
	t.Helper()
	if copied == nil || !reflect.DeepEqual(layout.As[ship](o.State()), layout.As[ship](copied.State())) || o.Audience() != copied.Audience() {
		t.Fatalf("the copy of %d is missing, or has another state or audience", o.ID())
	}
	calls, copies := slices.Collect(o.CallsTo(store.Handle{})), slices.Collect(copied.CallsTo(store.Handle{}))
	if len(calls) != len(copies) {
		t.Fatalf("the copy of %d has %d calls, and the source %d", o.ID(), len(copies), len(calls))
	}
	for i, call := range calls {
		theirs, ours := o.World().Symbols().Get(call.Uses[0]), copied.World().Symbols().Get(copies[i].Uses[0])
		if theirs.Text != ours.Text {
			t.Fatalf("a call has the name %q in the copy, and %q in the source", ours.Text, theirs.Text)
		}
	}
	chosen := store.Recipient{Traits: layout.Simulated, Conn: store.Handle{Index: 1, Generation: 1}}
	if o.VersionFor(chosen.Conn).IsChosen() != copied.VersionFor(chosen.Conn).IsChosen() {
		t.Fatalf("the copy of %d does not know who is chosen", o.ID())
	}
	for _, to := range []store.Recipient{{Traits: layout.Simulated}, {Traits: layout.Owner | layout.Group}, chosen} {
		if !bytes.Equal(openOf(o, to), openOf(copied, to)) {
			t.Fatalf("the copy of %d opens differently for %v", o.ID(), to)
		}
	}
}

func TestTheFeedHasEachChangeOnceAndInOrderUntilItIsCancelled(t *testing.T) {
	g := newGame(t, newCatalog(t), 0)
	var kinds []store.EventKind
	cancel := g.Subscribe(func(e store.Event) { kinds = append(kinds, e.Kind) })

	o := g.spawn(nil)
	o.Mark()
	o.Teleport()
	g.commit()
	g.Destroy(o)
	g.endFrame()
	cancel()
	g.spawn(nil)

	if want := []store.EventKind{store.Created, store.Teleported, store.Edited, store.Destroyed, store.FrameEnded}; !slices.Equal(kinds, want) {
		t.Errorf("got %v, want %v", kinds, want)
	}
}

func TestAFeedThatWasJoinedLateIsAnError(t *testing.T) {
	catalog := newCatalog(t)
	source, copied := newGame(t, catalog, 0), newGame(t, catalog, 0)
	o := source.spawn(nil)
	var err error
	source.Subscribe(func(e store.Event) { err = errors.Join(err, copied.Apply(e)) })

	o.Teleport()

	if err == nil {
		t.Error("a change to an object that was never created is taken in silence")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
