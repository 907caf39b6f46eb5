package udpsock

import (
	"cmp"
	"context"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Share takes over a socket, even if it fails, and returns up to count sockets
// on its port. The system gives all of one peer's datagrams to the same one, in
// order, and any of them can send to any peer.
//
// The port is opened to sharing only here, after the first socket has bound it
// alone. So a second server, whose first socket does the same, is refused.
func Share(conn *net.UDPConn, count, bufferSize int) ([]Conn, error) {
	first, err := newBatchConn(conn, bufferSize)
	if err != nil {
		return nil, err
	}
	conns := []Conn{first}
	for len(conns) < count {
		sibling, err := openSibling(first, bufferSize)
		if err != nil { // as in a sandbox that cannot share a port; fewer sockets still serve everyone
			break
		}
		conns = append(conns, sibling)
	}
	return conns, nil
}

func openSibling(first *batchConn, bufferSize int) (*batchConn, error) {
	if err := allowSharing(first.fd); err != nil {
		return nil, err
	}
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error {
		return withDescriptor(raw, allowSharing)
	}}
	conn, err := config.ListenPacket(context.Background(), "udp", first.addr.String())
	if err != nil {
		return nil, err
	}
	return newBatchConn(conn.(*net.UDPConn), bufferSize)
}

func allowSharing(fd int) error { return enable(fd, unix.SOL_SOCKET, unix.SO_REUSEPORT) }

func enable(fd, level, option int) error {
	return os.NewSyscallError("setsockopt", unix.SetsockoptInt(fd, level, option, 1))
}

func withDescriptor(raw syscall.RawConn, use func(fd int) error) error {
	var useErr error
	err := raw.Control(func(fd uintptr) { useErr = use(int(fd)) })
	return cmp.Or(err, useErr)
}
