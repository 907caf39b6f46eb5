package tsinterop_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
)

func TestStandInsForTheZooSendWhatItsOwnTypesWould(t *testing.T) {
	s := &schema.Schema{Name: "zoo"}
	for _, state := range []any{Beast{Secret: 7, Values: Values{Text: "new"}}, Door{}, Gear{}, hatchling} {
		s.AddClass(&schema.Class{Name: reflect.TypeOf(state).Name()}, reflect.TypeOf(state), reflect.ValueOf(state))
	}
	s.AddCall(&schema.Call{Name: "Shout", Command: true}, reflect.TypeFor[Values](), nil)
	game := must(s.Catalog())
	relay := must(must(schema.StandIn(game.JSON)).Catalog())
	for seed := range 3 * *seeds {
		r := rand.New(rand.NewPCG(seed, 0))
		for i, class := range game.Classes {
			layouttest.Relay(t, r, class, relay.Classes[i])
		}
		layouttest.RelayCall(t, r, game.Calls[0], relay.Calls[0])
	}
}

func TestAClientOfTheZooJoinsAServerThatHasOnlyItsDescription(t *testing.T) {
	zoo := newZoo()
	description := must(json.Marshal(zoo.schema))
	standIn := must(replication.StandInSchema(introspect.Key{}, description, "Beast"))
	if got := must(json.Marshal(standIn)); !bytes.Equal(got, description) {
		t.Errorf("the stand-in's description is %s", got)
	}
	server := must(replication.NewServer(standIn, replication.ServerConfig{Policy: skyPolicy("z")}))
	joined := false
	server.OnJoin(func(*replication.Conn) { joined = true })
	h := replicationtest.New(t, server, nil)
	h.Join(must(replication.NewClient(zoo.schema, replication.ClientConfig{})), nil, memory.DialConfig{})
	h.Until("the client has joined", func() bool { return joined })
}
