package clustered

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/kv"
	"github.com/repgraph/repgraph/replication"
)

var writeStored = flag.String("write-stored", "", "a file for what a world stores, to be kept as a new format's test")

func TestAWorldOfFormat1Opens(t *testing.T) {
	if *writeStored != "" {
		storeAWorld(t)
	}
	data, err := os.ReadFile("testdata/format1.json")
	r := &realm{world: &world{T: t, now: time.Unix(1e9, 0), bus: bus.NewNetwork(1), lastID: 100}, store: kv.NewMemory(1)}
	r.must(err)
	r.send, r.receive = r.sendAll, r.receiveAll
	var stored map[string][]byte
	r.must(json.Unmarshal(data, &stored))
	for key, value := range stored {
		request := kv.Request{Kind: kv.Put, Key: key, Value: value}
		if strings.HasPrefix(key, "checkpoint.") {
			request.Kind = kv.WriteBlob
		}
		r.store.NewClient().Start(request)(r.now)
	}
	next := r.addShard()
	r.until("it has the actors", func() bool { return next.Status().Actors == 2 })
	r.play(2)
	r.dial(r.addGateway())
	r.until("the player is back", func() bool { return r.connOf("player0") != nil })
	if pawn := units.Pawn(r.connOf("player0")).Get(); pawn.Pos != at(500) || pawn.Health != -3 {
		t.Errorf("its pawn is %+v", pawn)
	}
}

// storeAWorld stops one that has a player, a recent handover and a message on its way.
func storeAWorld(t *testing.T) {
	r, west, east := newRealm(t, func(s *replication.Server) { units.Spawn(s, unit{Pos: at(-500)}) })
	_, id := r.enter(r.addGateway(), -100, west)
	r.must(hits.Send(r.move(id, 500, east), 3))
	west.Close()
	east.Close()
	r.until("they have closed", func() bool { return !west.Closing() && !east.Closing() })
	data, err := json.MarshalIndent(r.store.Contents(), "", "\t")
	r.must(err)
	r.must(os.WriteFile(*writeStored, append(data, '\n'), 0o666))
}
