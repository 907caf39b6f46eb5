package replication_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A unit is one thing that the packet layer carries, or a whole packet.
type unit struct {
	kind unitKind
	data []byte
}

type unitKind byte

const (
	asPayload unitKind = iota
	asMessage
	asParcel
	asPacket
	unitKinds
)

func (u unit) String() string {
	return fmt.Sprintf("%s | `% x`", [...]string{"payload", "message", "fragmented", "packet"}[u.kind], u.data)
}

// A peer plays either side of a link by hand: it has the packet layer and
// nothing above it.
type peer struct {
	transport netcore.Transport
	link      netcore.Link
	flow      flow.Conn
	now       time.Duration
	got       []unit
	closed    error
}

func newPeer(transport netcore.Transport) *peer {
	p := &peer{transport: transport}
	p.flow.Init(&flow.Config{MaxFragmentedIn: flow.DefaultMaxFragmented}, 0)
	return p
}

func (p *peer) Connect(link netcore.Link, _ netcore.Peer) netcore.Receiver {
	p.link = link
	return p
}

func (p *peer) Closed(why netcore.Reason) { p.closed = why }

func (p *peer) Receive(data []byte) {
	packet, err := p.flow.Open(data)
	if err != nil || p.flow.Accept(&packet, p.now) != nil {
		return
	}
	if len(packet.Payload) > 0 {
		p.got = append(p.got, unit{asPayload, bytes.Clone(packet.Payload)})
	}
	for data, ok := p.flow.NextFragmented(); ok; data, ok = p.flow.NextFragmented() {
		p.got = append(p.got, unit{asParcel, bytes.Clone(data)})
	}
	for data, ok := p.flow.Next(); ok; data, ok = p.flow.Next() {
		p.got = append(p.got, unit{asMessage, bytes.Clone(data)})
	}
}

// step takes what has arrived, and sends a packet for each unit and then an ack.
func (p *peer) step(now time.Time, units ...unit) {
	p.now += frameTime
	p.transport.Poll(now, p)
	for _, u := range append(units, unit{}) {
		packet := p.flow.Start(nil)
		switch u.kind {
		case asPayload:
			packet = append(packet, u.data...)
		case asMessage:
			_, _ = p.flow.Send(u.data) // the queue is far larger than any script
		case asParcel:
			p.flow.SendFragmented(u.data)
		case asPacket:
			p.link.Send(u.data)
		}
		packet, _ = p.flow.Finish(packet, netcore.MaxPacket-len(packet), p.now)
		p.link.Send(packet)
	}
}

// A stage is a real client whose server is a peer.
type stage struct {
	*client
	server *peer
}

func newStage(t testing.TB, schema *replication.Schema, config replication.ClientConfig) stage {
	w := &world{t: t, schema: schema, network: memory.NewNetwork(1), now: time.Unix(1, 0)}
	s := stage{w.newClient(config), newPeer(w.network)}
	s.dial()
	return s
}

func (s stage) play(units ...unit) {
	s.server.step(s.world.now, units...)
	s.world.stepClients()
}

// dialPeer returns a peer that has dialled a world's real server.
func (w *world) dialPeer() *peer {
	link, err := w.network.Dial(memory.DialConfig{Identity: w.newClient(replication.ClientConfig{}).name})
	must(w.t, err)
	return newPeer(link)
}

// helloOf returns the first message of a client with a schema.
func helloOf(t testing.TB, schema *replication.Schema) unit {
	s := newStage(t, schema, replication.ClientConfig{})
	s.play()
	s.play()
	return s.server.got[0]
}
