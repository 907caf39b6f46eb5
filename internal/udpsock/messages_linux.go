package udpsock

import (
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// messages are a batch in the form that recvmmsg and sendmmsg take.
type messages struct {
	local    netip.Addr // what the socket is bound to
	bundles  bool       // see Bundling
	headers  [BatchSize]header
	vectors  [BatchSize]unix.Iovec
	peers    [BatchSize]sockaddr
	controls [BatchSize]control // only for a socket that is bound to a wildcard, or that bundles
}

// A header is the kernel's struct mmsghdr.
type header struct {
	unix.Msghdr
	size uint32
}

// receive reads what has come, and does not wait.
func (m *messages) receive(fd int, batch []Datagram) (int, error) {
	wildcard := m.local.IsUnspecified()
	for i := range batch {
		data := batch[i].Data
		m.describe(i, data[:cap(data)], unix.SizeofSockaddrInet6)
		if wildcard {
			m.attach(i, m.controls[i].room())
		}
	}
	n, err := m.call(unix.SYS_RECVMMSG, fd, len(batch))
	for i := range n {
		d, h := &batch[i], &m.headers[i]
		d.Data = d.Data[:h.size]
		d.Route = Route{m.peers[i].get(), m.local}
		if wildcard {
			d.Local = destination(m.controls[i].room()[:h.Controllen], m.local)
		}
	}
	return n, err
}

// send writes what fits the socket's buffer, and does not wait.
func (m *messages) send(fd int, batch []Datagram) (int, error) {
	if m.bundles {
		return m.sendBundles(fd, batch)
	}
	wildcard := m.local.IsUnspecified()
	for i := range batch {
		d := &batch[i]
		peerSize := m.peers[i].set(d.Peer)
		m.describe(i, d.Data, peerSize)
		if wildcard {
			m.attach(i, m.controls[i].setSource(d.Route))
		}
	}
	return m.call(unix.SYS_SENDMMSG, fd, len(batch))
}

func (m *messages) point(i int, data []byte) {
	m.vectors[i].Base = unsafe.SliceData(data)
	m.vectors[i].SetLen(len(data))
}

func (m *messages) describe(i int, data []byte, peerSize uint32) {
	m.point(i, data)
	h := &m.headers[i]
	h.Name, h.Namelen = &m.peers[i][0], peerSize
	h.Iov, h.Iovlen = &m.vectors[i], 1
}

func (m *messages) attach(i int, control []byte) {
	m.headers[i].Control = &control[0]
	m.headers[i].SetControllen(len(control))
}

// call does not tell the scheduler, since it never blocks. Told of a call this
// long, the scheduler would wake another thread to stand in for each batch.
func (m *messages) call(number uintptr, fd, count int) (int, error) {
	n, _, errno := unix.RawSyscall6(number, uintptr(fd), uintptr(unsafe.Pointer(&m.headers)), uintptr(count), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
