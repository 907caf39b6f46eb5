package main

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore"
)

const (
	groupSize     = 32
	botBufferSize = 1 << 20
)

// A bot is a client with no socket or goroutine of its own.
type bot struct {
	cipher   *linkCipher
	player   player
	received int
	closed   bool
}

// A group is bots that share a socket, and that read and send in batches.
type group struct {
	conn   udpsock.Conn
	server udpsock.Route
	epoch  time.Time

	mu       sync.Mutex
	bots     map[uint32]*bot // by link ID
	outgoing []udpsock.Datagram
}

func bindLoopback() (*net.UDPConn, error) {
	return net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
}

// batched takes over a socket, and makes it move batches where the system can.
func batched(conn *net.UDPConn, bufferSize int) (udpsock.Conn, error) {
	conns, err := udpsock.Share(conn, 1, bufferSize)
	if err != nil {
		return nil, err
	}
	return conns[0], nil
}

// newGroup takes over a socket, and makes a bot for each of the links on it.
func newGroup(conn udpsock.Conn, server netip.AddrPort, ciphers []*linkCipher, newPlayer func() player) *group {
	g := &group{
		conn:     conn,
		server:   udpsock.Route{Peer: server},
		epoch:    time.Now(),
		bots:     map[uint32]*bot{},
		outgoing: udpsock.NewBatch(len(ciphers), maxDatagram),
	}
	for _, cipher := range ciphers {
		g.bots[cipher.id] = &bot{cipher: cipher, player: newPlayer()}
	}
	return g
}

// run plays a frame at first, and at each frame's time after that. When ctx
// ends, the bots leave and the socket is closed.
func (g *group) run(ctx context.Context, first time.Time) {
	var reader sync.WaitGroup
	reader.Go(g.readAll)
	for next := first; ctx.Err() == nil; next = next.Add(frameTime) {
		time.Sleep(time.Until(next))
		now := time.Since(g.epoch)
		g.sendEach(kindData, func(b *bot) []byte { return b.player.reply(now) })
	}
	g.leave()
	reader.Wait()
}

func (g *group) leave() {
	g.sendEach(kindClose, func(*bot) []byte { return []byte{byte(netcore.Left)} })
	_ = g.conn.Close() // nothing more is wanted of it
}

func (g *group) sendEach(kind byte, body func(*bot) []byte) {
	g.mu.Lock()
	defer g.mu.Unlock()
	i := 0
	for _, b := range g.bots {
		d := &g.outgoing[i]
		d.Data, d.Route = b.cipher.seal(d.Data, kind, body(b)), g.server
		i++
	}
	udpsock.WriteAll(g.conn, g.outgoing, func(udpsock.Route, error) {}) // the server counts what it lacks
}

func (g *group) readAll() {
	batch := udpsock.NewBatch(2*groupSize, maxDatagram)
	for {
		n, err := g.conn.Read(batch)
		if err != nil {
			return
		}
		g.take(batch[:n])
	}
}

// take returns how many of the datagrams held a packet for one of the bots.
func (g *group) take(batch []udpsock.Datagram) (packets int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Since(g.epoch)
	for _, d := range batch {
		id, ok := linkID(d.Data)
		b := g.bots[id]
		if !ok || b == nil {
			continue
		}
		switch kind, body, ok := b.cipher.open(d.Data); {
		case ok && kind == kindData:
			b.player.take(body, now)
			b.received++
			packets++
		case ok && kind == kindClose:
			b.closed = true
		}
	}
	return packets
}

// tally adds the bots to a count, and starts to count their packets afresh.
func (g *group) tally(t *botTally) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, b := range g.bots {
		t.add(b.received, b.player.connected() && !b.closed)
		b.received = 0
	}
}
