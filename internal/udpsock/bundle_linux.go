package udpsock

import (
	"encoding/binary"
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// maxBundle is the most bytes in a bundle, which must fit one IP packet until it is cut.
const maxBundle = 60_000

// Bundling takes over a socket, even if it fails, for a process that sends much to one peer.
// Datagrams of one size and peer that stand together in a batch pass through the kernel as one
// bundle, which costs about what one of them does, and leave it as they were given. The system
// chooses the address that they leave from.
func Bundling(conn *net.UDPConn, bufferSize int) (Conn, error) {
	c, err := newBatchConn(conn, bufferSize)
	if err != nil {
		return nil, err
	}
	_, err = unix.GetsockoptInt(c.fd, unix.SOL_UDP, unix.UDP_SEGMENT) // a kernel that lacks it would send a bundle uncut
	c.outgoing.bundles = err == nil
	return c, nil
}

// sendBundles is send for a socket that bundles. It stops being one if a device cannot cut them.
func (m *messages) sendBundles(fd int, batch []Datagram) (sent int, err error) {
	count := 0
	for at := 0; at < len(batch); count++ {
		d, h := &batch[at], &m.headers[count]
		size := bundleLength(batch[at:])
		for i := at; i < at+size; i++ {
			m.point(i, batch[i].Data)
		}
		*h = header{Msghdr: unix.Msghdr{Name: &m.peers[count][0], Namelen: m.peers[count].set(d.Peer), Iov: &m.vectors[at]}}
		h.SetIovlen(size)
		if size > 1 {
			m.attach(count, m.controls[count].setSegment(len(d.Data)))
		}
		at += size
	}
	count, err = m.call(unix.SYS_SENDMMSG, fd, count)
	if m.headers[0].Iovlen > 1 && (errors.Is(err, unix.EIO) || errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EMSGSIZE)) {
		*m = messages{local: m.local}
		return m.send(fd, batch)
	}
	for i := range count {
		sent += int(m.headers[i].Iovlen)
	}
	return sent, err
}

// bundleLength returns how many datagrams at the start of a batch can go as one.
func bundleLength(batch []Datagram) int {
	n, size := 1, len(batch[0].Data)
	for size > 0 && n < len(batch) && len(batch[n].Data) == size && batch[n].Peer == batch[0].Peer && (n+1)*size <= maxBundle {
		n++
	}
	return n
}

// setSegment returns the message that has a bundle cut into datagrams of a size.
func (c *control) setSegment(size int) []byte {
	binary.NativeEndian.PutUint16(c.data[:], uint16(size))
	return c.finish(unix.SOL_UDP, unix.UDP_SEGMENT, 2)
}
