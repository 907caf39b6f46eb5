package udp

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore"
)

// linksPerSocket is few enough that a frame's datagrams fit the buffer that Linux gives by default.
const linksPerSocket = 32

// A Pool dials clients that share sockets, and that read and write in batches. It is for
// a process with many clients, such as a load test. The zero value is ready to use, and
// any goroutine may use it. A socket is closed with the last of its clients.
type Pool struct {
	mu      sync.Mutex
	sockets []*sharedSocket
}

// A sharedSocket carries several links to one server. Its pool's lock guards its dialers.
type sharedSocket struct {
	*socket
	server  netip.AddrPort
	dialers []*dialer

	mu    sync.Mutex
	links map[uint32]*session // those of the dialers that have been welcomed, by their IDs
}

// Dial is like the function [Dial].
func (p *Pool) Dial(ctx context.Context, address string, config DialConfig) (*Client, error) {
	return dial(ctx, address, config, p.open)
}

func (p *Pool) open(server netip.AddrPort, config DialConfig) (*dialer, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s, err := p.socketFor(server)
	if err != nil {
		return nil, err
	}
	d := newDialer(s.socket, server, config)
	d.release = func() error {
		if p.remove(s, d) {
			return s.close()
		}
		return nil
	}
	s.dialers = append(s.dialers, d)
	return d, nil
}

// socketFor returns a socket that has room for another link.
func (p *Pool) socketFor(server netip.AddrPort) (*sharedSocket, error) {
	for _, s := range p.sockets {
		if s.server == server && len(s.dialers) < linksPerSocket {
			return s, nil
		}
	}
	conn, err := bindFor(server.Addr())
	if err != nil {
		return nil, err
	}
	bundling, err := udpsock.Bundling(conn, 1<<20)
	if err != nil {
		return nil, err
	}
	s := &sharedSocket{socket: newSocket(bundling, udpsock.BatchSize, newSendQueue(), nil), server: server}
	s.links = map[uint32]*session{}
	s.bundles = true
	s.start(func(datagram []byte, from route) netcore.Cause { return p.receive(s, datagram, from) })
	p.sockets = append(p.sockets, s)
	return s, nil
}

// remove reports whether the dialer was the socket's last.
func (p *Pool) remove(s *sharedSocket, d *dialer) (last bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.mu.Lock()
	maps.DeleteFunc(s.links, func(_ uint32, link *session) bool { return link.role == d })
	s.mu.Unlock()
	s.dialers = slices.DeleteFunc(s.dialers, func(other *dialer) bool { return other == d })
	if len(s.dialers) > 0 {
		return false
	}
	p.sockets = slices.DeleteFunc(p.sockets, func(other *sharedSocket) bool { return other == s })
	return true
}

// receive gives a sealed datagram to its link. Any other goes to each dialer that
// waits for a welcome, since those know their own answers.
func (p *Pool) receive(s *sharedSocket, datagram []byte, from route) netcore.Cause {
	if id, ok := linkID(datagram); ok {
		s.mu.Lock()
		link := s.links[id]
		s.mu.Unlock()
		if link == nil {
			return netcore.CauseUnknownLink
		}
		return link.receive(datagram, route{Peer: s.server, Local: from.Local})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, d := range s.dialers {
		if d.session.Load() != nil {
			continue
		}
		d.receive(datagram, from)
		if session := d.session.Load(); session != nil {
			s.mu.Lock()
			s.links[session.keys.id] = session
			s.mu.Unlock()
		}
	}
	return ""
}
