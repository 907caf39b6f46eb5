package main

import (
	"context"
	"net"
	"sync"
	"sync/atomic"

	"github.com/repgraph/repgraph/internal/udpsock"
)

const bareBufferSize = 16 << 20 // as a listener's

// A bareServer is the least that an encrypted server can do: one socket, on
// which it opens each datagram that comes and seals one for each client. It has
// no handshake, queue, lock or replay window.
type bareServer struct {
	conn    udpsock.Conn
	packet  []byte
	ciphers []*linkCipher                   // by link ID
	routes  []atomic.Pointer[udpsock.Route] // likewise; nil until the client is heard

	heard                   atomic.Int64
	sent                    uint64
	received, bytesReceived atomic.Uint64
}

// newBareServer makes the same system calls as a listener if batch is set, and otherwise uses package net.
func newBareServer(clients, packetSize int, batch bool) (server, error) {
	socket, err := bindLoopback()
	if err != nil {
		return nil, err
	}
	s := &bareServer{packet: make([]byte, packetSize), routes: make([]atomic.Pointer[udpsock.Route], clients)}
	for id := range uint32(clients) {
		s.ciphers = append(s.ciphers, bareCipher(id))
	}
	if batch {
		s.conn, err = batched(socket, bareBufferSize)
	} else {
		s.conn = udpsock.Plain(socket, bareBufferSize)
	}
	return s, err
}

func (s *bareServer) addr() net.Addr   { return s.conn.LocalAddr() }
func (*bareServer) protocol() protocol { return bareProtocol }
func (s *bareServer) clients() int     { return int(s.heard.Load()) }

func (s *bareServer) count() traffic {
	return traffic{sent: s.sent, bytesSent: s.sent * uint64(len(s.packet)), received: s.received.Load(), bytesReceived: s.bytesReceived.Load()}
}

func (s *bareServer) run(ctx context.Context, onFrame func()) error {
	var reader sync.WaitGroup
	defer reader.Wait()
	reader.Go(s.readAll)
	batch := udpsock.NewBatch(udpsock.BatchSize, maxDatagram)
	everyFrame(ctx, func() {
		onFrame()
		s.send(batch)
	})
	return s.conn.Close()
}

func (s *bareServer) send(batch []udpsock.Datagram) {
	used := 0
	for id, cipher := range s.ciphers {
		if route := s.routes[id].Load(); route != nil {
			batch[used] = udpsock.Datagram{Data: cipher.seal(batch[used].Data, kindData, s.packet), Route: *route}
			used++
		}
		if used == len(batch) || id == len(s.ciphers)-1 {
			udpsock.WriteAll(s.conn, batch[:used], func(udpsock.Route, error) {}) // the bots count what they lack
			s.sent += uint64(used)
			used = 0
		}
	}
}

func (s *bareServer) readAll() {
	batch := udpsock.NewBatch(udpsock.BatchSize, maxDatagram)
	for {
		n, err := s.conn.Read(batch)
		if err != nil {
			return
		}
		for _, d := range batch[:n] {
			s.take(d)
		}
	}
}

func (s *bareServer) take(d udpsock.Datagram) {
	id, ok := linkID(d.Data)
	if !ok || id >= uint32(len(s.ciphers)) {
		return
	}
	_, body, ok := s.ciphers[id].open(d.Data)
	if !ok {
		return
	}
	s.received.Add(1)
	s.bytesReceived.Add(uint64(len(body)))
	if s.routes[id].Load() == nil {
		s.routes[id].Store(new(d.Route))
		s.heard.Add(1)
	}
}
