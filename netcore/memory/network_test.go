package memory_test

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
	"github.com/repgraph/repgraph/netcore/memory"
)

var awful = netcore.Conditions{Loss: 0.25, Duplication: 0.25, Reordering: 0.25, Latency: 50 * time.Millisecond, Jitter: 20 * time.Millisecond}

func TestConformance(t *testing.T) {
	tt.Links(t, func() (netcore.Transport, func() netcore.Transport) {
		network := memory.NewNetwork(1)
		return network, func() netcore.Transport { return tt.Must(network.Dial(memory.DialConfig{})) }
	})
}

// run sends to three clients in the given order, and returns what each got.
func run(t *testing.T, seed uint64, order ...int) (got [3][]string) {
	network := memory.NewNetwork(seed)
	server, now := tt.Watch(t, network), time.Unix(0, 0)
	var clients []*tt.Side
	for range order {
		clients = append(clients, tt.Watch(t, tt.Must(network.Dial(memory.DialConfig{Conditions: awful}))))
	}
	for frame := range 100 {
		now = now.Add(10 * time.Millisecond)
		server.Step(now)
		for _, i := range order {
			server.Ends[i].Send([]byte(strconv.Itoa(frame)))
			clients[i].Step(now)
			got[i] = clients[i].Ends[0].Packets
		}
	}
	return got
}

func TestRunFollowsFromTheSeedWhateverTheOrderOfSends(t *testing.T) {
	first := run(t, 7, 0, 1, 2)
	if !reflect.DeepEqual(first, run(t, 7, 2, 0, 1)) {
		t.Error("the order of sends changed the run")
	}
	if reflect.DeepEqual(first, run(t, 8, 0, 1, 2)) || slices.Equal(first[0], first[1]) {
		t.Error("different seeds or links suffered the same faults")
	}
}

func TestDeadLinkHealsAndItsTapSeesAll(t *testing.T) {
	network, tapped := memory.NewNetwork(1), map[memory.Direction]string{}
	client := tt.Must(network.Dial(memory.DialConfig{
		Identity:   "player-1",
		Conditions: netcore.Conditions{Loss: 1},
		Tap:        func(d memory.Direction, packet []byte) { tapped[d] += string(packet) },
	}))
	p := tt.Join(t, tt.Watch(t, network), client)
	p.AtServer.Send([]byte("lost"))
	if tapped[memory.ToClient] != "lost" || tapped[memory.ToServer] != "" || p.AtServer.Peer.Identity != "player-1" {
		t.Errorf("tapped %v from %v", tapped, p.AtServer.Peer)
	}
	if client.SetConditions(netcore.Conditions{Loss: 20}) == nil || client.SetConditions(netcore.Conditions{}) != nil {
		t.Error("SetConditions should refuse only the loss above 1")
	}
	p.Exchange(t, "healed")
	if p.AtClient.Packets[0] != "healed" {
		t.Errorf("got %q", p.AtClient.Packets)
	}
}

func TestCloseArrivesDespiteLoss(t *testing.T) {
	network := memory.NewNetwork(1)
	p := tt.Join(t, tt.Watch(t, network), tt.Must(network.Dial(memory.DialConfig{Conditions: netcore.Conditions{Loss: 1}})))
	network.Close()
	p.WantEnd(t, p.AtClient, netcore.Reason{Code: netcore.Shutdown})
	_, err := network.Dial(memory.DialConfig{})
	tt.WantReason(t, err, netcore.Shutdown, "closed")
}

// greeter greets its peer, and prints what it hears.
type greeter struct{ now *time.Time }

func (g greeter) Connect(link netcore.Link, _ netcore.Peer) netcore.Receiver {
	link.Send([]byte("hello"))
	return g
}
func (g greeter) Receive(packet []byte) { fmt.Printf("%s at %d ms\n", packet, g.now.UnixMilli()) }
func (g greeter) Closed(netcore.Reason) {}

func Example() {
	server := memory.NewNetwork(1)
	client, _ := server.Dial(memory.DialConfig{Conditions: netcore.Conditions{Latency: 30 * time.Millisecond}})
	now := time.UnixMilli(0)
	for ; now.UnixMilli() < 100; now = now.Add(10 * time.Millisecond) {
		server.Poll(now, greeter{&now})
		client.Poll(now, greeter{&now})
	}
	// Output:
	// hello at 30 ms
	// hello at 30 ms
}
