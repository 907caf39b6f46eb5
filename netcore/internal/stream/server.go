package stream

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A Server admits clients from wires, and serves their links.
type Server struct {
	*hub.Hub
	gate    *gate.Gate
	ctx     context.Context // done once Close begins
	cancel  context.CancelFunc
	mu      sync.Mutex // orders additions to serving before Close waits for it
	serving sync.WaitGroup
}

// NewServer returns a server behind a gate, which it closes when it is closed.
func NewServer(g *gate.Gate) *Server {
	s := &Server{Hub: hub.ForServer(g), gate: g}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Serve takes a wire from its first message to its end.
func (s *Server) Serve(wire Wire, peer netip.AddrPort) {
	if !s.enter() {
		wire.Abort()
		return
	}
	defer s.serving.Done()
	defer wire.Abort()
	if !s.gate.Begin(peer) {
		return
	}
	identity, ok := s.admit(wire, peer)
	s.gate.Finish()
	if ok {
		_ = wire.Write(message.Accept, nil) // the pump finds out if the wire has failed
		newPump(wire, s.Hub, s.gate.Tally, peer, identity).run()
	}
}

// Refuse tells a client why it may not even present a token.
func (s *Server) Refuse(wire Wire, peer netip.AddrPort, why netcore.Reason) {
	defer wire.Abort()
	if s.enter() {
		defer s.serving.Done()
		s.gate.Explain(netcore.CauseRefused, peer, why)
		refuse(wire, why)
	}
}

// Close ends every link and handshake, and waits for their goroutines.
func (s *Server) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.Shut(netcore.Reason{Code: netcore.Shutdown})
	s.serving.Wait()
	s.gate.Close()
}

func (s *Server) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.serving.Add(1)
	return true
}

func (s *Server) admit(wire Wire, peer netip.AddrPort) (identity string, ok bool) {
	ctx, cancel := context.WithTimeout(s.ctx, message.HandshakeTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, wire.Abort)
	kind, body, err := read(wire)
	stop()
	if err == nil && (kind != message.Token || len(body) == 0) {
		err = ErrMalformed
	}

	var refusal *netcore.Reason
	switch {
	case errors.Is(err, ErrMalformed), errors.Is(err, ErrOversized):
		refusal = new(explain(err, s.gate.Tally, peer))
	case err != nil:
		s.gate.Explain(netcore.CauseAbandoned, peer, err)
		return "", false
	case body[0] != message.Version:
		refusal = new(message.Mismatch(message.Version, body[0]))
		s.gate.Explain(netcore.CauseMalformed, peer, refusal)
	default:
		identity, refusal = s.gate.Admit(s.ctx, string(body[1:]), peer)
	}
	if refusal != nil {
		refuse(wire, *refusal)
	}
	return identity, refusal == nil
}

// refuse sends a close notice, and waits a short while for the client to hang up.
func refuse(wire Wire, why netcore.Reason) {
	defer time.AfterFunc(message.Linger, wire.Abort).Stop()
	err := wire.Write(message.Close, message.EncodeReason(why))
	for err == nil {
		_, err = wire.Read()
	}
}
