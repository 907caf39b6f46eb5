package udpsock

import (
	"net"
	"net/netip"
)

// BatchSize is the most datagrams that one system call moves.
const BatchSize = 64

// A Route is the two ends of a datagram. An answer must leave from the address
// that the peer dialled, or a NAT in front of the peer drops it. On a host with
// several addresses, the system might choose another.
type Route struct {
	Peer  netip.AddrPort // never an IPv4 address mapped into IPv6
	Local netip.Addr     // a wildcard leaves the choice to the system
}

// A Datagram is some bytes, and where they come from or go.
type Datagram struct {
	Data []byte
	Route
}

// NewBatch returns count datagrams, each with room for size bytes.
func NewBatch(count, size int) []Datagram {
	batch, room := make([]Datagram, count), make([]byte, count*size)
	for i := range batch {
		batch[i].Data = room[i*size : i*size : (i+1)*size]
	}
	return batch
}

// A Conn is a UDP socket. It is safe for concurrent use. A batch must not be empty.
type Conn interface {
	// Read waits for a datagram, puts it and perhaps more at the start of the
	// batch, and returns how many. Each is cut to the capacity of its Data. Once
	// the socket is closed, the error is [net.ErrClosed].
	Read(batch []Datagram) (int, error)
	// Write sends the first datagram and perhaps more, and returns how many. An
	// error is the first one's, and none was sent. It waits while the socket's
	// buffer is full.
	Write(batch []Datagram) (int, error)
	LocalAddr() net.Addr
	Close() error
}

// WriteAll sends a batch in order. A datagram that cannot be sent is given to
// failed, and does not hold back the others.
func WriteAll(conn Conn, batch []Datagram, failed func(Route, error)) {
	for len(batch) > 0 {
		sent, err := conn.Write(batch)
		if err != nil {
			failed(batch[0].Route, err)
			sent = 1
		}
		batch = batch[sent:]
	}
}

// LocalIP returns the address that a socket is bound to.
func LocalIP(conn interface{ LocalAddr() net.Addr }) netip.Addr {
	return conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap()
}

// setBuffers asks for buffers of a size. The system may grant less.
func setBuffers(conn *net.UDPConn, size int) {
	for ; size >= 1<<18; size /= 2 { // some systems refuse where Linux caps
		if conn.SetReadBuffer(size) == nil && conn.SetWriteBuffer(size) == nil {
			return
		}
	}
}
