package main

import (
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
)

func TestAPurseIsASecretEvenOnABadNetwork(t *testing.T) {
	g, err := newGame()
	check(err)
	h := replicationtest.New(t, g.server, g.tick)
	bad := memory.DialConfig{Conditions: netcore.Conditions{Loss: 0.2, Latency: 100 * time.Millisecond}}

	seeker, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	h.Join(seeker, func() { seek(seeker) }, bad)
	idler, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	h.Join(idler, nil, bad)

	me := players.OwnedReplica(seeker)
	h.Until("the seeker has every coin", func() bool { return me.Get().Purse == 3 })
	h.Run(time.Second)

	seen, ok := me.Ref().Replica(idler)
	if !ok || seen.Get().Pos != me.Get().Pos || seen.Get().Purse != 0 {
		t.Errorf("the idler sees %+v of %+v", seen.Get(), me.Get())
	}
}
