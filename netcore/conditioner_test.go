package netcore_test

import (
	"fmt"
	"math"
	"slices"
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

func TestConditionerDeliversWhatWasSentBeforeAClose(t *testing.T) {
	left := netcore.Reason{Code: netcore.Left}
	for name, hangUp := range map[string]func(tt.Pair){
		"of the link":      func(p tt.Pair) { p.AtClient.Close(left) },
		"of the transport": func(p tt.Pair) { p.Client.Close() },
	} {
		for _, latency := range []time.Duration{0, time.Hour} {
			t.Run(fmt.Sprint(name, " with a latency of ", latency), func(t *testing.T) {
				network := memory.NewNetwork(1)
				client := tt.Must(netcore.NewConditioner(tt.Must(network.Dial(memory.DialConfig{})), netcore.Conditions{Latency: latency}, 1))
				p := tt.Join(t, tt.Watch(t, network), client)

				p.AtClient.Send([]byte("last"))
				p.AtClient.Send([]byte("words"))
				hangUp(p)

				p.WantEnd(t, p.AtServer, left)
				if want := []string{"last", "words"}; !slices.Equal(p.AtServer.Packets, want) {
					t.Errorf("the server got %q, want %q", p.AtServer.Packets, want)
				}
			})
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
