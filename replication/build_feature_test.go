package replication_test

import (
	"errors"
	"testing"
	"time"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func TestRiderIsFoundInTheWorldThoughTheClientLacksItsCarriersClass(t *testing.T) {
	type barge struct {
		Cargo []string
		Pos   spatial.Vec3 `rep:"position"`
		Pitch float32      `rep:"angle"`
		Yaw   float32      `rep:"angle,facing,degrees"`
	}
	b := newBuilds[newKnight, oldKnight]()
	barges := replication.NewClass[barge](b.server, "Barge", replication.Defaults(barge{Pos: spatial.Vec3{X: 10}}))
	w := newWorldWith(t, b.server, replication.ServerConfig{Workers: 1})
	c := w.newClientOf(b.client, replication.ClientConfig{InterpolationDelay: 100 * time.Millisecond})
	carrier := barges.Spawn(w.server, barge{Pos: spatial.Vec3{X: 10}, Cargo: []string{"salt"}})
	knight := b.served.SpawnOn(carrier, newKnight{Pos: spatial.Vec3{X: 2}})
	c.join(here)
	w.step(3)
	shown := copyIn(c, b.seen, knight)
	wantNear(t, "the knight", shown.WorldPosition(), spatial.Vec3{X: 12})

	carrier.Edit().Pos.X, carrier.Edit().Yaw = 20, 180
	w.step(second)

	wantNear(t, "the knight", shown.WorldPosition(), spatial.Vec3{X: 18})
	wantNear(t, "its state in the world", shown.InWorld().Pos, spatial.Vec3{X: 18})
	want(t, "it rides, and its carrier is present", []bool{shown.Rides(), shown.Carrier().Present()}, []bool{true, false})
	c.wantEvents("enter Knight")
}

func TestRequestsAndTheirRepliesCrossBuilds(t *testing.T) {
	b := newBuilds[newKnight, oldKnight]()
	served, asked := replication.NewRequest[newHeal, newHeal](b.server, "Heal"), replication.NewRequest[oldHeal, oldHeal](b.client, "Heal")
	dances := replication.NewRequest[oldHeal, oldHeal](b.client, "Dance")
	w, c := b.start(t)
	served.Handle(w.server, func(_ *replication.Conn, h newHeal) (newHeal, error) {
		if h.Amount == 0 {
			return h, replication.Refusal("too little")
		}
		return newHeal{true, 2 * h.Amount}, nil
	})
	var amounts []uint8
	var errs []error
	hear := func(h oldHeal, err error) { amounts, errs = append(amounts, h.Amount), append(errs, err) }
	c.join(here)

	for _, amount := range []uint8{4, 0, 200} {
		must(t, asked.Send(c.Client, oldHeal{amount}, hear))
	}
	want(t, "the server lacks the dance", errors.Is(dances.Send(c.Client, oldHeal{}, hear), replication.ErrServerLacks), true)
	w.step(5)

	want(t, "the replies", amounts, []uint8{8, 0, 0})
	want(t, "their errors", []any{errs[0], errs[1], errors.Is(errs[2], replication.ErrFailed)}, []any{nil, replication.Refusal("too little"), true})
	_ = w.wantFault("400 does not fit")
}

func TestClientOfAnotherBuildResumes(t *testing.T) {
	b := newBuilds[newKnight, oldKnight]()
	w := newWorldWith(t, b.server, replication.ServerConfig{Workers: 1, Grace: time.Minute})
	c := w.newClientOf(b.client, replication.ClientConfig{})
	knight := b.served.Spawn(w.server, newKnight{Health: 1})
	c.join(here)
	w.step(3)

	c.transport.Break()
	knight.Edit().Health = 2
	w.step(3)
	c.dial()
	w.settle()

	want(t, "the knight", copyIn(c, b.seen, knight).Get(), oldKnight{Health: 2})
	want(t, "resumes", w.server.Stats().Resumed, 1)
}

func TestCallsOnSubobjectsCrossBuilds(t *testing.T) {
	b := newBuilds[newKnight, oldKnight]()
	saddles := replication.NewClass[torch](b.server, "Saddle", replication.Subobject())
	torches, seenTorches := replication.NewClass[torch](b.server, "Torch", replication.Subobject()), replication.NewClass[torch](b.client, "Torch", replication.Subobject())
	creaks := replication.NewActorCall[newHeal](saddles, "Creak", replication.Reliable)
	made, heard := replication.NewActorCall[newHeal](torches, "Flare", replication.Reliable), replication.NewActorCall[oldHeal](seenTorches, "Flare", replication.Reliable)
	served, sent := replication.NewActorCommand[newHeal](torches, "Light", replication.Reliable), replication.NewActorCommand[oldHeal](seenTorches, "Light", replication.Reliable)
	w, knight, _ := b.show(t, newKnight{})
	c, saddle := w.clients[0], saddles.Attach(knight, torch{})
	held, hidden := torches.Attach(knight, torch{}), torches.Attach(saddle, torch{})
	c.conn.Possess(knight)
	served.Handle(w.server, func(_ *replication.Conn, on replication.Actor[torch], h newHeal) {
		must(t, errors.Join(creaks.ToAll(saddle, h), made.ToAll(hidden, h), made.ToAll(on, h)))
	})
	var got []any
	heard.Handle(c.Client, func(r replication.Replica[torch], h oldHeal) { got = append(got, r.ID(), h) })
	w.step(3)

	must(t, sent.Send(copyIn(c, seenTorches, held), oldHeal{7}))
	w.settle()

	want(t, "the calls", got, []any{held.ID(), oldHeal{7}})
}

func TestCommandOfAClientThatLeavesBeforeTheWelcomeReachesAnotherBuild(t *testing.T) {
	b := newBuilds[newKnight, oldKnight]()
	served, sent := replication.NewCommand[newHeal](b.server, "Heal", replication.Reliable), replication.NewCommand[oldHeal](b.client, "Heal", replication.Reliable)
	w, c := b.start(t)
	var heard []uint16
	served.Handle(w.server, func(_ *replication.Conn, h newHeal) { heard = append(heard, h.Amount) })
	c.dial()
	c.step()

	must(t, sent.Send(c.Client, oldHeal{7}))
	c.Close()
	w.step(10)

	want(t, "the commands", heard, []uint16{7})
	want(t, "it is still closing", c.Closing(), false)
}
