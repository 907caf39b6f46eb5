package udpsock

import (
	"net"
	"net/netip"
)

type plainConn struct {
	*net.UDPConn
	local netip.Addr
}

// Plain takes over a socket, and asks for buffers of the given size. The system
// chooses the address that each datagram leaves from.
func Plain(conn *net.UDPConn, bufferSize int) Conn {
	setBuffers(conn, bufferSize)
	return plainConn{conn, LocalIP(conn)}
}

func (c plainConn) Read(batch []Datagram) (int, error) {
	room := batch[0].Data[:cap(batch[0].Data)]
	size, peer, err := c.ReadFromUDPAddrPort(room)
	if err != nil && size < len(room) { // Windows calls it an error to cut a datagram
		return 0, err
	}
	peer = netip.AddrPortFrom(peer.Addr().Unmap(), peer.Port())
	batch[0] = Datagram{room[:size], Route{peer, c.local}}
	return 1, nil
}

func (c plainConn) Write(batch []Datagram) (int, error) {
	if _, err := c.WriteToUDPAddrPort(batch[0].Data, batch[0].Peer); err != nil {
		return 0, err
	}
	return 1, nil
}
