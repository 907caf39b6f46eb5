package main

import (
	"bytes"
	"errors"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A script is what a real client says, which bots repeat without knowing its
// format. It comes from a game of one player, in memory, that is played as far
// as the bots have read.
type script struct {
	hello []byte

	mu       sync.Mutex
	step     func() // plays a frame
	payloads [][]byte
}

func newScript() (*script, error) {
	w, s, network := newWorld(), new(script), memory.NewNetwork(1)
	server, serverErr := replication.NewServer(w.schema, replication.ServerConfig{})
	client, clientErr := replication.NewClient(w.schema, replication.ClientConfig{})
	link, linkErr := network.Dial(memory.DialConfig{})
	if err := errors.Join(serverErr, clientErr, linkErr); err != nil {
		return nil, err
	}
	tapped := netcore.NewTransformer(link, func() netcore.Transform { return tap{s} })
	tick, now := w.serve(server, func() {}), time.Now()
	s.step = func() {
		now = now.Add(frameTime)
		w.play(client, tapped, now)
		server.Receive(now, network)
		tick()
		server.Send(now, network)
	}
	if s.payload(0) == nil || s.hello == nil {
		return nil, errors.New("a real client did not join and send its input")
	}
	return s, nil
}

// payload returns that of the client's nth packet with an input, or nil if it has stopped sending them.
func (s *script) payload(n int) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	for range tickRate {
		if n < len(s.payloads) {
			return s.payloads[n]
		}
		s.step()
	}
	return nil
}

// A tap is a [netcore.Transform] that changes nothing, and writes what is sent into a script.
type tap struct{ *script }

func (t tap) Encode(dst, packet []byte) []byte {
	if t.hello == nil {
		t.hello = firstMessage(packet)
	}
	if payload, _ := flow.Payload(packet); len(payload) > 0 {
		t.payloads = append(t.payloads, bytes.Clone(payload))
	}
	return append(dst, packet...)
}

func (tap) Decode(dst, packet []byte) ([]byte, error) { return append(dst, packet...), nil }

// firstMessage returns the message in a connection's first packet, or nil.
func firstMessage(packet []byte) []byte {
	var conn flow.Conn
	conn.Init(&flow.Config{}, 0)
	opened, err := conn.Open(packet)
	if err != nil || conn.Accept(&opened, 0) != nil {
		return nil
	}
	message, _ := conn.Next()
	return message
}
