package loadtest

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// ParseSchema returns a schema for [Config.Schema] from what json.Marshal(schema) wrote.
// It has none of the game's Go types, so it serves only a [Script].
func ParseSchema(description []byte) (*replication.Schema, error) {
	return replication.StandInSchema(introspect.Key{}, description)
}

// askForSchema says hello with a hash that no schema has, to which a server
// answers with its description. The game never hears of this connection.
func askForSchema(ctx context.Context, dial func(context.Context, int) (netcore.Transport, error)) (*replication.Schema, error) {
	transport, err := dial(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer transport.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("it did not come within a minute"))
	defer cancel()

	var q enquiry
	q.flow.Init(&flow.Config{Timeout: 10 * time.Second, MaxFragmentedIn: flow.DefaultMaxFragmented}, 0)
	_, _ = q.flow.Send(wire.Hello{Version: wire.Version, Hash: make([]byte, schema.HashSize), Build: math.MaxUint32}.Message()) // the queue is empty

	const interval = 50 * time.Millisecond // no server allows fewer packets
	for start := time.Now(); q.description == nil && q.err == nil; {
		q.now = time.Since(start)
		transport.Poll(time.Now(), &q)
		q.send()
		transport.Flush()
		if !sleep(ctx, interval) {
			return nil, context.Cause(ctx)
		}
	}
	if q.description == nil {
		return nil, q.err
	}
	return ParseSchema(q.description)
}

// An enquiry is a connection that only waits for the server's description.
type enquiry struct {
	link        netcore.Link
	flow        flow.Conn
	now         time.Duration
	description []byte
	err         error
}

// Connect implements [netcore.Handler].
func (q *enquiry) Connect(link netcore.Link, _ netcore.Peer) netcore.Receiver {
	q.link = link
	return q
}

// Receive implements [netcore.Receiver].
func (q *enquiry) Receive(packet []byte) {
	p, err := q.flow.Open(packet)
	if err != nil || q.err != nil {
		return
	}
	q.err = q.flow.Accept(&p, q.now)
	for msg, ok := q.flow.Next(); ok && q.err == nil; msg, ok = q.flow.Next() {
		if r := bitio.NewReader(msg); wire.ReadMessageKind(r) == wire.MessageSchema {
			q.description = wire.ReadDescription(r).JSON
			q.err = r.Err()
		}
	}
}

// Closed implements [netcore.Receiver].
func (q *enquiry) Closed(why netcore.Reason) { q.err = why }

func (q *enquiry) send() {
	if q.link == nil || q.err != nil {
		return
	}
	q.err = q.flow.Tick(q.now)
	q.flow.Release(q.flow.Settled())
	packet, _ := q.flow.Finish(q.flow.Start(nil), netcore.MaxPacket, q.now)
	q.link.Send(packet)
}
