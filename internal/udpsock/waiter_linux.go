package udpsock

import (
	"errors"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A waiter parks a goroutine until a socket can be read. It is an epoll instance
// that Go's poller watches in the socket's place, and that is silent between waits.
type waiter struct {
	socket int
	epoll  *os.File
	raw    syscall.RawConn

	// These are method values, made once so that waiting allocates nothing.
	armOnce   func(epoll uintptr)
	takeEvent func(epoll uintptr) bool
	err       error
}

func newWaiter(socket int) (*waiter, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	// Package os gives its poller only the descriptors that do not block.
	err = errors.Join(unix.SetNonblock(fd, true), watch(fd, unix.EPOLL_CTL_ADD, socket))
	w := &waiter{socket: socket, epoll: os.NewFile(uintptr(fd), "epoll")}
	if err == nil {
		w.raw, err = w.epoll.SyscallConn()
	}
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	w.armOnce, w.takeEvent = w.arm, w.take
	return w, nil
}

// wait returns once the socket has a datagram, or the waiter is closed.
func (w *waiter) wait() error {
	if err := w.raw.Control(w.armOnce); err != nil {
		return err
	}
	if w.err != nil {
		return w.err
	}
	return w.raw.Read(w.takeEvent)
}

func (w *waiter) arm(epoll uintptr) { w.err = watch(int(epoll), unix.EPOLL_CTL_MOD, w.socket) }

// take reports whether to stop waiting. Taking the event silences the instance.
func (w *waiter) take(epoll uintptr) bool {
	var event unix.EpollEvent
	// The call does not block, and unix.EpollWait would wake the runtime's monitor thread.
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, epoll, uintptr(unsafe.Pointer(&event)), 1, 0, 0, 0)
	return n > 0 || errno != 0
}

func (w *waiter) close() error { return w.epoll.Close() }

// watch asks for one event, as soon as the socket has a datagram.
func watch(epoll, operation, socket int) error {
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLONESHOT}
	return os.NewSyscallError("epoll_ctl", unix.EpollCtl(epoll, operation, socket, &event))
}
