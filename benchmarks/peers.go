package benchmarks

import (
	"time"

	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// A realPeer is a whole client, and is that client's transport.
type realPeer struct {
	client   *replication.Client
	receiver netcore.Receiver
	received [][]byte
	link     realLink
}

// A realLink hands a real client's packets to the network.
type realLink struct{ send func([]byte) }

func (l *realLink) Send(packet []byte) { l.send(packet) }
func (*realLink) Close(netcore.Reason) {}

func (*realPeer) Flush()       {}
func (*realPeer) Close() error { return nil }

func (p *realPeer) Poll(_ time.Time, h netcore.Handler) {
	if p.receiver == nil {
		p.receiver = h.Connect(&p.link, netcore.Peer{})
	}
	for _, packet := range p.received {
		p.receiver.Receive(packet)
	}
}

func (p *realPeer) answer(now time.Time, received [][]byte, send func([]byte)) {
	p.received, p.link.send = received, send
	p.client.Receive(now, p)
	p.client.Send(now, p)
}

// An ackingPeer looks like a client to the server, but reads no state. Ten
// thousand real ones would take far more memory and time than the server does.
type ackingPeer struct {
	network *network
	conn    flow.Conn
	epoch   time.Time
	packet  []byte
	// messages counts those received: the welcome, then the end of the first view.
	messages int
}

// helloOf returns the message with which a real client introduces itself.
func helloOf(schema *replication.Schema) (hello []byte, err error) {
	client, err := replication.NewClient(schema, replication.ClientConfig{})
	if err != nil {
		return nil, err
	}
	(&realPeer{client: client}).answer(time.Unix(1, 0), nil, func(packet []byte) {
		var server flow.Conn
		var opened flow.Packet
		server.Init(&flow.Config{}, 0)
		opened, err = server.Open(packet)
		if err == nil {
			err = server.Accept(&opened, 0)
			hello, _ = server.Next()
		}
	})
	return hello, err
}

func (p *ackingPeer) answer(at time.Time, received [][]byte, send func([]byte)) {
	if p.epoch.IsZero() {
		p.epoch = at
		p.conn.Init(&flow.Config{MaxFragmentedIn: flow.DefaultMaxFragmented}, 0)
		_, _ = p.conn.Send(p.network.hello) // the queue is empty
	}
	now := at.Sub(p.epoch)
	for _, packet := range received {
		if opened, err := p.conn.Open(packet); err == nil {
			_ = p.conn.Accept(&opened, now) // if the server were at fault, the real clients would say
		}
	}
	for _, ok := p.conn.Next(); ok; _, ok = p.conn.Next() {
		p.messages++
	}
	for _, ok := p.conn.NextFragmented(); ok; {
		_, ok = p.conn.NextFragmented()
	}
	_ = p.conn.Tick(now)
	p.conn.Release(p.conn.Settled())
	if p.conn.Due(now) || p.conn.Waiting() > 0 {
		p.packet, _ = p.conn.Finish(p.conn.Start(p.packet[:0]), netcore.MaxPacket, now)
		send(p.packet)
	}
}

func (p *realPeer) complete() bool   { return p.client.Complete() }
func (p *ackingPeer) complete() bool { return p.messages >= 2 }
