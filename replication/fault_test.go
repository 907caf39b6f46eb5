package replication_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// standardErrorOf returns what f writes there.
func standardErrorOf(t *testing.T, f func()) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	must(t, err)
	before := os.Stderr
	os.Stderr = file
	defer func() { os.Stderr = before }()
	f()
	must(t, file.Close())
	text, err := os.ReadFile(file.Name())
	must(t, err)
	return string(text)
}

func TestWithNothingToTakeThemFaultsGoToStandardErrorAtALimitedRate(t *testing.T) {
	text := standardErrorOf(t, func() {
		server, err := replication.NewServer(game, replication.ServerConfig{Policy: parsePolicy(t, "nodes: {world: grid, spare: list}")})
		must(t, err)
		server.Do(func() { panic("a bug\nforged line") })
		server.Receive(time.Unix(1, 0))
		client, err := replication.NewClient(tiny, replication.ClientConfig{})
		must(t, err)
		chests.OnEnter(client, func(replication.Replica[Chest]) {})
		for range 1000 {
			server.Report(errors.New("again"))
		}
	})

	wantError(t, errors.New(text), "spare", "a bug", "fault_test.go", `class \"Chest\" is not in schema`)
	want(t, "a panic's text starts a line", strings.Contains(text, "\nforged"), false)
	wantBetween(t, "repeats", strings.Count(text, "again"), 1, 20)
}

func TestFaultsThatTheGameTakesStayOffStandardError(t *testing.T) {
	var logged strings.Builder
	var hooked []error
	text := standardErrorOf(t, func() {
		withLogger, err := replication.NewServer(game, replication.ServerConfig{Logger: zerolog.New(&logged)})
		must(t, err)
		withLogger.Report(errors.New("a mistake"))
		withHook, err := replication.NewServer(game, replication.ServerConfig{})
		must(t, err)
		withHook.OnFault(func(err error) { hooked = append(hooked, err) })
		withHook.Report(errors.New("a mistake"))
	})

	want(t, "standard error", text, "")
	wantError(t, errors.New(logged.String()), "a mistake")
	want(t, "faults", len(hooked), 1)
}

func TestAPanicOnTheServerIsAFaultAndAllElseGoesOn(t *testing.T) {
	w := newWorld(t, "")
	var ran []string
	twice := func(what string, install func(f func())) {
		install(func() { panic("a bug in " + what) })
		install(func() { ran = append(ran, what) })
	}
	wantPanic := func(what string) {
		t.Helper()
		w.step(2)
		_ = w.wantFault("a bug in "+what, "fault_test.go")
		want(t, "what ran after the panic", ran, []string{what})
		ran = nil
	}

	twice("a task", w.server.Do)
	wantPanic("a task")
	twice("OnJoin", func(f func()) { w.server.OnJoin(func(*replication.Conn) { f() }) })
	client := w.join(here)
	wantPanic("OnJoin")
	twice("a hook", func(f func()) { chests.BeforeReplicate(w.server, func(replication.Actor[Chest]) { f() }) })
	chest := chests.Spawn(w.server, Chest{Gold: 1})
	wantPanic("a hook")
	wantInSync(client, chest)
	var handlers []func()
	twice("a handler", func(f func()) { handlers = append(handlers, f) })
	chats.Handle(w.server, func(_ *replication.Conn, n Note) { handlers[n.N]() })
	must(t, errors.Join(chats.Send(client.Client, Note{N: 0}), chats.Send(client.Client, Note{N: 1})))
	wantPanic("a handler")
	twice("OnLeave", func(f func()) { w.server.OnLeave(func(*replication.Conn, netcore.Reason) { f() }) })
	client.Close()
	wantPanic("OnLeave")
	want(t, "connections", w.server.Stats().Connections, 0)
}

func TestAPanicInACallbackReachesTheCallerAndNothingRunsTwiceOrNever(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	var ran []string
	news.Handle(client.Client, func(n Note) {
		ran = append(ran, n.Text)
		if n.Text == "first" {
			panic("a bug")
		}
	})
	chests.OnEnter(client.Client, func(replication.Replica[Chest]) { ran = append(ran, "enter") })
	chest := chests.Spawn(w.server, Chest{})
	must(t, errors.Join(news.ToAll(w.server, Note{Text: "first"}), news.ToAll(w.server, Note{Text: "second"})))
	w.server.Send(w.now, w.network)

	func() {
		defer func() { want(t, "the panic", recover(), any("a bug")) }()
		client.step()
	}()
	chest.Edit().Gold++
	w.settle()

	_ = w.wantFault("a bug", "fault_test.go")
	want(t, "callbacks", ran, []string{"enter", "first", "second"})
	wantInSync(client, chest)
}

// A fragile value's codec panics as it reads a 13.
type fragile struct{ n uint8 }

func (f fragile) AppendReplica(b []byte) []byte { return append(b, f.n) }

func (f *fragile) ReadReplica(b []byte) error {
	f.n = b[0]
	if f.n == 13 {
		panic("unlucky")
	}
	return nil
}

func TestAPanicInACodecIsAFaultOnEitherSide(t *testing.T) {
	type vase struct {
		Glass fragile
		N     uint8
	}
	schema := replication.NewSchema("fragile")
	vases := replication.NewClass[vase](schema, "Vase")
	shows := replication.NewCall[vase](schema, "Show", replication.Reliable)
	w := newWorldWith(t, schema, replication.ServerConfig{})
	client, actor := w.join(here), vases.Spawn(w.server, vase{})
	w.step(1)

	actor.Set(vase{fragile{13}, 1})
	w.step(1)
	_ = w.wantFault("Vase", "Glass", "unlucky")
	want(t, "the other field", replicaOf(client, actor).Get().N, 1)

	must(t, errors.Join(shows.ToAll(w.server, vase{Glass: fragile{13}}), shows.ToAll(w.server, vase{})))
	w.step(1)
	_ = w.wantFault("Show", "unlucky")
	client.wantEvents("enter Vase", "call Show")
}

func TestAWriteWithoutEditIsFoundSentAndReportedByDefault(t *testing.T) {
	type shelf struct {
		Books []uint8
		Boxes replication.List[uint8, *Item]
		Dust  uint8
	}
	schema := replication.NewSchema("shelves")
	shelves := replication.NewClass[shelf](schema, "Shelf")
	for field, write := range map[string]func(replication.Actor[shelf], *shelf){
		"Dust":  func(_ replication.Actor[shelf], kept *shelf) { kept.Dust = 1 },
		"Books": func(a replication.Actor[shelf], _ *shelf) { a.Get().Books[0] = 1 },
		"Boxes": func(a replication.Actor[shelf], _ *shelf) {
			box, _ := a.Edit().Boxes.Get(0)
			box.Count = 1
		},
	} {
		w := newWorldWith(t, schema, replication.ServerConfig{})
		client, state := w.join(here), shelf{Books: []uint8{0}}
		state.Boxes.Set(0, &Item{})
		var last replication.Actor[shelf]
		for range 200 {
			last = shelves.Spawn(w.server, state)
		}
		kept := last.Edit()
		w.settle()

		write(last, kept)
		w.settle()

		want(t, "the fault is ErrUnmarked", errors.Is(w.wantFault(field), replication.ErrUnmarked), true)
		got := replicaOf(client, last).Get()
		box, _ := got.Boxes.Get(0)
		want(t, "the writes that arrived", got.Dust+got.Books[0]+uint8(box.Count), 1)
	}
}

func TestAWriteInsideAListOfAPolledActorIsSent(t *testing.T) {
	type Rack struct {
		Shelves replication.List[int32, []int32]
	}
	schema := replication.NewSchema("racks")
	racks := replication.NewClass[Rack](schema, "Rack", replication.Polled())
	w := newWorldWith(t, schema, replication.ServerConfig{})
	rack := racks.Spawn(w.server, Rack{})
	shelf := []int32{1}
	rack.Edit().Shelves.Set(0, shelf)
	client := w.join(here)
	w.settle()

	shelf[0] = 2
	w.settle()

	got, _ := replicaOf(client, rack).Get().Shelves.Get(0)
	want(t, "the client's copy of it", got[0], 2)
}
