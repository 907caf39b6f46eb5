package netcore_test

import (
	"math"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
	"github.com/repgraph/repgraph/netcore/memory"
)

func TestConditionerConforms(t *testing.T) {
	tt.Links(t, func() (netcore.Transport, func() netcore.Transport) {
		network := memory.NewNetwork(1)
		bad := netcore.Conditions{Duplication: 0.2, Latency: time.Millisecond, Jitter: time.Millisecond}
		return tt.Must(netcore.NewConditioner(network, bad, 1)), func() netcore.Transport { return tt.Must(network.Dial(memory.DialConfig{})) }
	})
}

func TestConditionerDelaysAndLosesInBothDirections(t *testing.T) {
	network := memory.NewNetwork(1)
	bad := netcore.Conditions{Loss: 0.5, Latency: time.Second}
	p := tt.Join(t, tt.Watch(t, network), tt.Must(netcore.NewConditioner(tt.Must(network.Dial(memory.DialConfig{})), bad, 1)))
	start := time.Now()
	p.Client.Step(start)
	p.Server.Step(start)
	for range 1000 {
		p.AtClient.Send([]byte("up"))
		p.AtServer.Send([]byte("down"))
	}
	for second, want := range []float64{0, 500} {
		now := start.Add(time.Duration(second) * time.Second)
		p.Client.Step(now)
		p.Server.Step(now)
		if up, down := len(p.AtServer.Packets), len(p.AtClient.Packets); math.Abs(float64(up)-want) > want/8 || math.Abs(float64(down)-want) > want/8 {
			t.Errorf("after %d s, %d went up and %d down; want about %v", second, up, down, want)
		}
	}
}

func TestImpossibleConditionsAreRefused(t *testing.T) {
	for _, c := range []netcore.Conditions{{Loss: 20}, {Duplication: -1}, {Reordering: math.NaN()}, {Latency: -1}, {Jitter: -1}} {
		if _, err := netcore.NewConditioner(memory.NewNetwork(1), c, 1); err == nil {
			t.Errorf("%+v was accepted", c)
		}
	}
}
