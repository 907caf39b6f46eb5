package udpsock

import (
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A batchConn moves datagrams with recvmmsg and sendmmsg.
//
// It keeps its socket out of Go's poller, which would wake a thread for each
// datagram that arrives or leaves, whether or not anyone waits for that.
type batchConn struct {
	fd     int // open while either lock is held and closed is false
	addr   net.Addr
	closed atomic.Bool

	readMu   sync.Mutex
	incoming messages
	waiter   *waiter
	pacer    pacer

	writeMu  sync.Mutex
	outgoing messages
}

// newBatchConn takes over a socket, even if it fails.
func newBatchConn(conn *net.UDPConn, bufferSize int) (*batchConn, error) {
	defer conn.Close()
	setBuffers(conn, bufferSize)
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	c, local := &batchConn{addr: conn.LocalAddr()}, LocalIP(conn)
	c.incoming.local, c.outgoing.local = local, local
	err = withDescriptor(raw, func(fd int) error {
		if err := reportDestinations(fd, local); err != nil {
			return err
		}
		c.fd, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		return os.NewSyscallError("fcntl", err)
	})
	if err != nil {
		return nil, err
	}
	c.waiter, err = newWaiter(c.fd)
	if err != nil {
		return nil, errors.Join(err, unix.Close(c.fd))
	}
	return c, nil
}

func (c *batchConn) LocalAddr() net.Addr { return c.addr }

func (c *batchConn) Read(batch []Datagram) (int, error) {
	c.readMu.Lock()
	defer c.readMu.Unlock()
	batch = batch[:min(len(batch), BatchSize)]
	time.Sleep(time.Until(c.pacer.nextRead))
	for !c.closed.Load() {
		n, err := c.incoming.receive(c.fd, batch)
		c.pacer.count(n, n == len(batch), time.Now())
		if !errors.Is(err, unix.EAGAIN) {
			return n, os.NewSyscallError("recvmmsg", err)
		}
		if err := c.waiter.wait(); err != nil && !c.closed.Load() {
			return 0, err
		}
	}
	return 0, net.ErrClosed
}

func (c *batchConn) Write(batch []Datagram) (int, error) {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	batch = batch[:min(len(batch), BatchSize)]
	for !c.closed.Load() {
		n, err := c.outgoing.send(c.fd, batch)
		if !errors.Is(err, unix.EAGAIN) {
			return n, os.NewSyscallError("sendmmsg", err)
		}
		c.waitForRoom()
	}
	return 0, net.ErrClosed
}

// waitForRoom blocks its thread, for a time that Close can put up with.
func (c *batchConn) waitForRoom() {
	const milliseconds = 20
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(c.fd), Events: unix.POLLOUT}}, milliseconds) // the next write tells
}

func (c *batchConn) Close() error {
	if c.closed.Swap(true) {
		return net.ErrClosed
	}
	err := c.waiter.close()
	c.readMu.Lock()
	defer c.readMu.Unlock()
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	return errors.Join(err, os.NewSyscallError("close", unix.Close(c.fd)))
}
