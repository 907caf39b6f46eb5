package replication_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestSubobjectsThatAFaultHookChangesAfterTheCommitArrive(t *testing.T) {
	for name, change := range map[string]func(replication.Actor[Chest], replication.Actor[Lamp]){
		"attached":  func(chest replication.Actor[Chest], _ replication.Actor[Lamp]) { lamps.Attach(chest, Lamp{}) },
		"destroyed": func(_ replication.Actor[Chest], lamp replication.Actor[Lamp]) { lamp.Destroy() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			c, chest := w.join(here), chests.Spawn(w.server, Chest{})
			lamp, unmarked := lamps.Attach(chest, Lamp{}), doors.Spawn(w.server, Door{}).Edit()
			c.setLink(netcore.Conditions{Latency: 100 * time.Millisecond})
			w.settle()
			w.server.OnFault(func(error) { change(chest, lamp) })

			unmarked.Open = true
			w.server.FindUnmarkedWrites()
			w.settle()

			_ = w.wantFault("Open")
			want(t, "lamps", len(slices.Collect(lamps.Replicas(c.Client))), len(slices.Collect(lamps.All(w.server))))
		})
	}
}

func TestUpdateAfterARestIsAsShortOnALongPathAsOnAShortOne(t *testing.T) {
	w := newWorld(t, "")
	nearby, distant, chest := w.join(here), w.join(here), chests.Spawn(w.server, Chest{})
	distant.setLink(netcore.Conditions{Latency: 200 * time.Millisecond})
	w.settle()
	chest.Edit().Label = "a label"
	w.settle()

	nearby.down.all, distant.down.all = nil, nil
	chest.Edit().Gold++
	w.settle()

	wantInSync(distant, chest)
	want(t, "repeats of the label", nearby.down.count("a label")+distant.down.count("a label"), 0)
}

func TestBaselineStaysBeforeALostUpdateHoweverLongTheRest(t *testing.T) {
	for _, rest := range []int{0, 1, 40} {
		w := newWorld(t, "")
		c, chest := w.join(here), chests.Spawn(w.server, Chest{})
		w.settle()
		c.down.mode, c.up.mode = drop, drop
		chest.Edit().Gems++
		w.step(1 + rest)

		c.down.mode = pass
		chest.Edit().Gold++
		w.step(1)

		wantInSync(c, chest)
	}
}

func TestWalkingSecretStopsAtOnceWhenItsOwnerChangesAtAnyPeriod(t *testing.T) {
	for _, period := range []int{1, 4} {
		for _, latency := range []time.Duration{0, 100 * time.Millisecond} {
			w := newWorld(t, fmt.Sprintf("defaults: {period_frames: %d}", period))
			old, heir, player := w.join(here), w.join(here), players.Spawn(w.server, Player{})
			old.setLink(netcore.Conditions{Latency: latency})
			walk := func(diary string) {
				for i := range second {
					player.Edit().Pos.X++
					player.Edit().Diary = fmt.Sprint(diary, i)
					w.step(1)
				}
			}
			must(t, player.SetOwner(old.conn))
			walk("the first owner's")
			must(t, w.graph().SetOwner(player.InGraph(), heir.conn.InGraph()))
			walk("the heir's")
			w.settle()

			want(t, "leaks", old.down.count("the heir's")+heir.down.count("the first owner's"), 0)
			want(t, "the old owner's copy", replicaOf(old, player).Get().Diary, "")
			wantInSync(heir, player)
		}
	}
}

func TestWalkersStayTrueAsTheAxisOfHeightChanges(t *testing.T) {
	w := newWorld(t, "up: z")
	c, door := w.join(here), doors.Spawn(w.server, Door{})
	c.setLink(netcore.Conditions{Latency: 70 * time.Millisecond, Reordering: 0.3})
	seen := map[Door]bool{door.Get(): true}
	doors.OnChange(c.Client, func(r replication.Replica[Door], _ Door) { want(t, "a true state", seen[r.Get()], true) })
	for frame := range 2 * second {
		if frame%10 == 9 {
			must(t, w.server.SetPolicy(parsePolicy(t, "up: "+[]string{"y", "z"}[frame/10%2])))
		}
		door.Edit().Pos.Y++
		seen[door.Get()] = true
		w.step(1)
	}
	w.settle()

	wantInSync(c, door)
}

func TestRunOverManyPacketsWithGapsOfEverySizeArrivesInOneFrame(t *testing.T) {
	w := newWorld(t, "connection: {bandwidth: unlimited}")
	c := w.join(here)
	var all []replication.Actor[Chest]
	for range 1100 {
		all = append(all, chests.Spawn(w.server, Chest{}))
	}
	w.settle()
	for _, stride := range []int{1, 3, 64, 255, 256, 1099} {
		for i := 0; i < len(all); i += stride {
			all[i].Edit().Gold += uint32(i + 1)
			all[i].Edit().Label = fmt.Sprint("chest ", i, "/", stride)
		}
		w.step(1)

		for _, chest := range all {
			wantInSync(c, chest)
		}
	}
}

func TestClientAppliesNothingOfAMalformedRun(t *testing.T) {
	const width = 2
	run := func(kind unitKind, count int, gaps ...uint32) unit {
		var out bitio.Writer
		wire.Header{Frame: 2, Settled: 1, Width: width}.Write(&out)
		start := out.Len()
		wire.WriteRunHeader(&out, width)
		wire.SetRunCount(&out, start, count, width)
		for _, gap := range gaps {
			out.Code(wire.Gap(gap))
			out.Bits(0b100, 3) // not the usual field, but Health
			out.Bits(7, 8)
		}
		return unit{kind, out.Data()}
	}
	opening := tinyExchange(t)[:2]
	for name, c := range map[string]struct {
		run    unit
		health uint8
	}{
		"a good one":              {run(asPayload, 1, 1), 7},
		"a count of none":         {run(asPayload, 0, 1), 100},
		"fewer than its count":    {run(asPayload, 3, 1), 100},
		"a channel with no actor": {run(asPayload, 2, 1, 1), 100},
		"past the width":          {run(asPayload, 2, 1, 3), 100},
		"in a snapshot":           {run(asParcel, 1, 1), 100},
	} {
		s := newStage(t, tiny, replication.ClientConfig{})
		s.play(opening...)
		pawn := slices.Collect(heroes.Replicas(s.Client))[0]
		s.play(c.run)

		want(t, "health after "+name, pawn.Get().Health, c.health)
		want(t, "the link ended by "+name, s.Err() != nil, c.run.kind == asParcel)
	}
}
