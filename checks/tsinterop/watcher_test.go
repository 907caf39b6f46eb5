package tsinterop_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/repgraph/repgraph/checks/wiretap"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A watcher is a Go client of the zoo. It is set up as the TypeScript one is in
// clients/ts/test/interop/trace.ts.
type watcher struct {
	*zoo
	client   *replication.Client
	heard    []any
	deferred []replication.AnyReplica
	copies   [doorCount]replication.AnyReplica
}

func newWatcher(t *testing.T, z *zoo, delay time.Duration) *watcher {
	t.Helper()
	w := &watcher{zoo: z, client: must(replication.NewClient(z.schema, replication.ClientConfig{InterpolationDelay: delay}))}
	for i := range doorCount {
		w.place(placing{Door: i})
	}
	w.client.OnFault(func(err error) { t.Error(err) })
	w.client.OnLevelRefused(func(string) {})
	z.beasts.DeferEnter(w.client, func(r replication.Replica[Beast]) bool { return w.deferIf(r.Get().Values.On, r.AnyReplica) })
	z.doors.DeferEnter(w.client, func(r replication.Replica[Door]) bool { return w.deferIf(r.Get().Open, r.AnyReplica) })
	z.beasts.OnChange(w.client, func(r replication.Replica[Beast], old Beast) { w.hear("change", r, []any{old.Pos, old.Values.Series}) })
	if err := errors.Join(
		z.beasts.OnField(w.client, "Friend", replication.NotifyOnChange, func(r replication.Replica[Beast], old Beast) { w.hear("Friend", r, old.Friend) }),
		z.beasts.OnField(w.client, "Values", replication.NotifyOnChange, func(r replication.Replica[Beast], old Beast) { w.hear("Values", r, old.Values.Scores) }),
		z.beasts.OnField(w.client, "Secret", replication.NotifyOnChange, func(r replication.Replica[Beast], old Beast) { w.hear("Secret", r, old.Secret) }),
		z.beasts.OnField(w.client, "Secret", replication.NotifyAlways, func(r replication.Replica[Beast], old Beast) { w.hear("always", r, old.Secret) }),
		hearElements[uint16, Item](w, "Bag"), hearElements[int, int16](w, "Values.Series"), hearElements[string, uint16](w, "Values.Scores"),
	); err != nil {
		t.Fatal(err)
	}
	return w
}

// place does what placeDoor does in clients/ts/test/zoo.ts.
func (w *watcher) place(p placing) {
	at, state := door(p.Door)
	hinge := Gear{Level: 3}
	switch p.Flaw {
	case "class":
		w.copies[p.Door] = must(w.beasts.PlaceReplica(w.client, at, Beast{})).AnyReplica
		return
	case "state":
		state.Wear = 9
	case "hinge":
		hinge.Level++
	}
	w.copies[p.Door] = must(w.doors.PlaceReplica(w.client, at, state)).AnyReplica
	if p.Flaw != "bare" {
		must(w.gears.AttachPlacedReplica(w.copies[p.Door], "hinge", hinge))
	}
}

func (w *watcher) deferIf(wait bool, r replication.AnyReplica) bool {
	if wait {
		w.deferred = append(w.deferred, r)
	}
	return wait
}

func (w *watcher) hear(what string, r replication.Replica[Beast], detail any) {
	w.heard = append(w.heard, []any{what, r.ID(), plainOf(detail)})
}

func plainOf(value any) any {
	list, ok := value.([]any)
	if !ok {
		return plain(reflect.ValueOf(value))
	}
	for i := range list {
		list[i] = plainOf(list[i])
	}
	return list
}

func hearElements[K, V any](w *watcher, field string) error {
	return replication.OnElement(w.beasts, w.client, field, func(r replication.Replica[Beast], e replication.Element[K, V]) {
		switch {
		case e.Added:
			w.hear(field, r, []any{"add", e.Key, e.New})
		case e.Removed:
			w.hear(field, r, []any{"remove", e.Key, e.Old})
		default:
			w.hear(field, r, []any{"change", e.Key, e.Old, e.New})
		}
	})
}

// act does what a game might between two frames, and notes it.
func (w *watcher) act(k *keeper, s *step) {
	if s.Forget = k.chance(0.005); s.Forget {
		w.client.ForgetLevel("cellar")
	}
	for k.chance(0.05) {
		flaws := []string{"", "", "", "", "class", "state", "hinge", "bare"}
		p := placing{k.IntN(doorCount), flaws[k.IntN(len(flaws))]}
		w.place(p)
		s.Place = append(s.Place, p)
	}
	if k.chance(0.03) {
		if s.Level = new(k.chance(0.7)); *s.Level {
			_ = w.client.LoadLevel("cellar")
		} else {
			w.client.UnloadLevel("cellar")
		}
	}
	if s.Resume = k.chance(0.15); s.Resume {
		for _, r := range w.deferred {
			r.Resume()
		}
		w.deferred = nil
	}
	for r := range w.beasts.Replicas(w.client) {
		if r.Owned() && k.chance(0.1) {
			r.Edit().Secret, s.Predict = 3, append(s.Predict, r.ID())
			r.Edit().Bag.Delete(1)
		}
	}
}

// record runs a zoo over a bad link, with a pause and a reconnection.
func record(t *testing.T, seed uint64, frames int) trace {
	t.Helper()
	z, network := newZoo(), memory.NewNetwork(seed)
	delay := 100 * int(1-seed%2)
	k, w := newKeeper(t, z, seed), newWatcher(t, z, time.Duration(delay)*time.Millisecond)
	bad := netcore.Conditions{
		Loss: 0.1 * float64(seed%4), Duplication: 0.05, Reordering: 0.1, Latency: 40 * time.Millisecond, Jitter: 30 * time.Millisecond,
	}
	recorder, result := &wiretap.Recorder{}, trace{Name: fmt.Sprint("seed ", seed), Delay: delay}
	for frame := range frames {
		if frame == 0 || frame == frames*3/4 {
			recorder.Transport = must(network.Dial(memory.DialConfig{Conditions: bad}))
		}
		elapsed := time.Duration(frame) * 33 * time.Millisecond
		now := time.Unix(1, 0).Add(elapsed)
		k.server.Receive(now, network)
		k.play()
		k.server.Send(now, network)
		if frame > frames/2 && frame < frames/2+40 {
			continue
		}
		s := step{Now: float64(elapsed.Milliseconds()), Smooth: map[string]any{}}
		w.heard = []any{}
		w.act(k, &s)
		w.client.Receive(now, recorder)
		w.client.Send(now, recorder)
		s.observe(w.client, w.copies[:])
		s.DrawnTime, s.RoundTrip = 1000*w.client.DrawnTime().Seconds(), 1000*w.client.Stats().RTT.Seconds()
		for r := range z.beasts.Drawn(w.client) {
			pose := r.Smooth()
			spin, tilt := pose.Values.Spin, pose.Values.Tilt
			s.Smooth[fmt.Sprint(uint64(r.ID()))] = []any{
				pose.Pos.X, pose.Pos.Y, pose.Pos.Z, pose.Yaw,
				spin[0], spin[1], spin[2], spin[3], tilt.X, tilt.Y, tilt.Z, tilt.W,
				pose.Values.Speed.X, pose.Values.Tenths, pose.Values.Ranged,
			}
		}
		s.Input, s.Heard = recorder.Last, w.heard
		result.Steps = append(result.Steps, s)
	}
	return result
}
