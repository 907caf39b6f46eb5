package main

import (
	"context"
	"net"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/replication"
)

// A server is what is measured. It sends each client a packet in each frame.
type server interface {
	addr() net.Addr
	protocol() protocol
	// run calls onFrame in each frame until ctx ends, and then closes the server.
	run(ctx context.Context, onFrame func()) error
	// clients and count are for onFrame to call.
	clients() int
	count() traffic
}

// traffic is a server's totals so far. Bytes are those of packets before sealing.
type traffic struct {
	sent, received, lost     uint64
	bytesSent, bytesReceived uint64
	inputs                   uint64 // that the game has handled
}

// everyFrame calls frame at the tick rate until ctx ends.
func everyFrame(ctx context.Context, frame func()) {
	ticker := time.NewTicker(frameTime)
	defer ticker.Stop()
	for ctx.Err() == nil {
		<-ticker.C
		frame()
	}
}

// A gameServer is the whole of repgraph: a game, replication and a listener.
type gameServer struct {
	listener *udp.Listener
	server   *replication.Server
	tick     func()
	inputs   uint64
}

func newGameServer() (server, error) {
	w, s := newWorld(), new(gameServer)
	var err error
	s.server, err = replication.NewServer(w.schema, replication.ServerConfig{})
	if err != nil {
		return nil, err
	}
	s.tick = w.serve(s.server, func() { s.inputs++ })
	s.listener, err = udp.Listen("127.0.0.1:0", udp.Config{})
	return s, err
}

func (s *gameServer) addr() net.Addr   { return s.listener.Addr() }
func (*gameServer) protocol() protocol { return gameProtocol }
func (s *gameServer) clients() int     { return s.server.Stats().Connections }

func (s *gameServer) run(ctx context.Context, onFrame func()) error {
	return s.server.Run(ctx, func() {
		s.tick()
		onFrame()
	}, s.listener)
}

func (s *gameServer) count() traffic {
	stats := s.server.Stats()
	t := traffic{sent: stats.PacketsSent, bytesSent: stats.BytesSent, lost: stats.PacketsLost, inputs: s.inputs}
	for conn := range s.server.Conns() {
		stats := conn.Stats()
		t.received += stats.PacketsReceived
		t.bytesReceived += stats.BytesReceived
	}
	return t
}

// A linkServer is a listener with no replication above it.
type linkServer struct {
	listener *udp.Listener
	packet   []byte
	links    []netcore.Link
	traffic  traffic
}

func newLinkServer(packetSize int) (*linkServer, error) {
	listener, err := udp.Listen("127.0.0.1:0", udp.Config{})
	return &linkServer{listener: listener, packet: make([]byte, packetSize)}, err
}

func (s *linkServer) addr() net.Addr   { return s.listener.Addr() }
func (*linkServer) protocol() protocol { return linkProtocol }
func (s *linkServer) clients() int     { return len(s.links) }
func (s *linkServer) count() traffic   { return s.traffic }

func (s *linkServer) run(ctx context.Context, onFrame func()) error {
	everyFrame(ctx, func() {
		s.poll()
		onFrame()
		s.send()
	})
	return s.listener.Close()
}

func (s *linkServer) poll() { s.listener.Poll(time.Now(), s) }

func (s *linkServer) send() {
	for _, link := range s.links {
		link.Send(s.packet)
	}
	s.listener.Flush()
	s.traffic.sent += uint64(len(s.links))
	s.traffic.bytesSent += uint64(len(s.links) * len(s.packet))
}

// Connect implements [netcore.Handler].
func (s *linkServer) Connect(link netcore.Link, _ netcore.Peer) netcore.Receiver {
	s.links = append(s.links, link)
	return s
}

// Receive implements [netcore.Receiver].
func (s *linkServer) Receive(packet []byte) {
	s.traffic.received++
	s.traffic.bytesReceived += uint64(len(packet))
}

// Closed implements [netcore.Receiver]. The bots report those that were dropped.
func (*linkServer) Closed(netcore.Reason) {}
