// Package wiretap keeps what a client's transport gives it, so that another
// client can be given the same.
package wiretap

import (
	"bytes"
	"time"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// An Input is what a client's transport gave it in one Receive.
type Input struct {
	// Connect is set if a new link came before the packets.
	Connect bool     `json:"connect,omitempty"`
	Packets [][]byte `json:"packets,omitempty"`
	// Closed is set if the link ended after them.
	Closed bool `json:"closed,omitempty"`
	// Dropped is set if that leaves its connection open to a resume.
	Dropped bool `json:"dropped,omitempty"`
}

// A Recorder is a client's transport that keeps the input of the last Poll.
type Recorder struct {
	netcore.Transport
	Last Input

	handler  netcore.Handler
	receiver netcore.Receiver
}

// Poll implements [netcore.Transport].
func (r *Recorder) Poll(now time.Time, h netcore.Handler) {
	r.Last, r.handler = Input{}, h
	r.Transport.Poll(now, r)
}

// Connect implements [netcore.Handler].
func (r *Recorder) Connect(link netcore.Link, peer netcore.Peer) netcore.Receiver {
	r.Last, r.receiver = Input{Connect: true}, r.handler.Connect(link, peer)
	return r
}

// Receive implements [netcore.Receiver].
func (r *Recorder) Receive(packet []byte) {
	r.Last.Packets = append(r.Last.Packets, bytes.Clone(packet))
	r.receiver.Receive(packet)
}

// Closed implements [netcore.Receiver].
func (r *Recorder) Closed(why netcore.Reason) {
	r.Last.Closed, r.Last.Dropped = true, wire.IsDrop(why.Code)
	r.receiver.Closed(why)
}
