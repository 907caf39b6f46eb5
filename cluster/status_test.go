package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/repgraph/repgraph/spatial"
)

func TestTheStatusListsEachProcessAndAGatewayThatHasGoneSilent(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Config{Name: "game"})
	a, b := w.addGateway(connect(t, Config{URL: w.cluster.URL(), Name: "a"})), w.addGateway(connect(t, Config{URL: w.cluster.URL(), Name: "b"}))
	w.join(0, a)
	w.join(1e4, b)
	w.join(1e4+1, b)
	lists := func(want string) func() bool {
		return func() bool {
			got := ""
			for _, p := range w.status().Processes {
				got += fmt.Sprintf("%s %s %s %d/%d; ", p.Role, p.Name, p.State, p.Players, p.Actors)
			}
			t.Log(got)
			return got == want
		}
	}
	w.until("all are listed", lists("server game ready 3/3; gateway a ready 1/1; gateway b ready 2/2; "))
	w.during(func() {
		for x, want := range map[float64]string{-500: "a", 100: "a", 9000: "b", 1e4: "b"} {
			if got := must(w.cluster.BestGateway(t.Context(), spatial.Vec3{X: x})); got.Name != want || len(got.Addresses) != 1 {
				t.Errorf("a player at %v is sent to %+v", x, got)
			}
		}
	})

	a.member.conn.Close()
	w.until("one is silent", lists("server game ready 3/3; gateway  silent 1/0; gateway b ready 2/2; "))
	if err := <-a.ended; err == nil {
		t.Error("a gateway whose link has closed for good gave no error")
	}
}

func TestAWorldWithNobodyInItHasNoGateway(t *testing.T) {
	if _, err := connect(t, Config{}).BestGateway(t.Context(), spatial.Vec3{}); !errors.Is(err, ErrNoGateway) {
		t.Errorf("got %v", err)
	}
}

func TestAGatewayThatHasDrainedIsNotWaitedFor(t *testing.T) {
	answers := newRoll()
	answers.take(must(json.Marshal(report{Process: Process{ID: "1", Role: RoleServer}, Gateways: []knownGateway{{ID: "2"}}})))
	if status := answers.status("world"); !answers.isComplete() || len(status.Processes) != 1 {
		t.Errorf("got %+v", status)
	}
}

func emptyGateways(count int) (all candidates) {
	for i := range count {
		addresses := []Address{{Transport: "udp"}, {Transport: "websocket"}}
		all = append(all, &candidate{Process{Name: fmt.Sprint(i), MaxPlayers: 1000, Addresses: addresses}, region{Side: 100}})
	}
	return all
}

func TestEachTownGetsAGatewayOfItsOwn(t *testing.T) {
	all, random, homes := emptyGateways(4), rand.New(rand.NewPCG(1, 2)), map[int]string{}
	for i := range 800 {
		town := i % 4
		got := must(all.choose(spatial.Vec3{X: float64(town)*1e4 + 150*random.Float64(), Y: 150 * random.Float64()}, nil))
		if home, ok := homes[town]; ok && home != got.Name {
			t.Fatalf("player %d of town %d went to %s, and the others to %s", i, town, got.Name, home)
		}
		homes[town] = got.Name
	}
	for _, c := range all {
		if c.Players != 200 {
			t.Errorf("gateway %s has %d players", c.Name, c.Players)
		}
	}
}

func TestACrowdInOnePlaceIsSharedOutUntilAllAreFull(t *testing.T) {
	all := emptyGateways(4)
	for placed := 1; placed <= 4000; placed++ {
		if got := must(all.choose(spatial.Vec3{}, nil)); float64(got.Players) > 1.25*float64(placed)/4+8 {
			t.Fatalf("of %d players, one gateway has %d", placed, got.Players)
		}
	}
	if _, err := all.choose(spatial.Vec3{}, nil); !errors.Is(err, ErrNoGateway) {
		t.Errorf("got %v", err)
	}
}

func TestAGatewayIsPassedOverIfItLagsOrLacksTheTransport(t *testing.T) {
	all := emptyGateways(3)
	all[0].Lag, all[1].Addresses = 30, all[1].Addresses[:1]
	all[2].Players = 5
	if got := must(all.choose(spatial.Vec3{}, []string{"websocket"})); got.Name != "2" || len(got.Addresses) != 1 || got.Addresses[0].Transport != "websocket" {
		t.Errorf("got %+v", got)
	}
}

func TestAWideRegionIsDescribedInFewSquaresThatCoverIt(t *testing.T) {
	r, random := region{Side: 1, Up: spatial.UpY}, rand.New(rand.NewPCG(1, 2))
	var viewers []spatial.Vec3
	for range 2000 {
		viewers = append(viewers, spatial.Vec3{X: random.NormFloat64() * 1e4, Z: random.NormFloat64() * 1e4})
	}
	r.cover(viewers)
	for _, v := range viewers {
		if r.distance(v) != 0 || !r.isValid() {
			t.Fatalf("%v is %v from %d squares", v, r.distance(v), len(r.Squares))
		}
	}
}

func FuzzAnswer(f *testing.F) {
	gateway := Process{ID: "1", Role: RoleGateway, State: Ready, MaxPlayers: 1, Addresses: make([]Address, 1)}
	f.Add(must(json.Marshal(report{Process: gateway, Region: region{Side: 1, Squares: []square{{1, 2}}}})))
	f.Add(must(json.Marshal(report{Process: Process{ID: "1", Role: RoleServer}, Gateways: []knownGateway{{ID: "2", Players: 1}}})))
	f.Add([]byte(`{"id":"1","role":"gateway","players":-1}`))
	f.Fuzz(func(t *testing.T, answer []byte) {
		answers := newRoll()
		answers.take(answer)
		status := answers.status("world")
		if (status.Malformed == 1) != (len(status.Processes) == 0) {
			t.Errorf("it was neither listed nor refused: %+v", status)
		}
		if got, err := candidatesOf(status).choose(spatial.Vec3{X: 1}, nil); err == nil && got.Players >= got.MaxPlayers {
			t.Errorf("a full gateway was chosen: %+v", got)
		}
	})
}
