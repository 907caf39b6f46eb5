package websocket

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"sync"
	"syscall/js"

	"github.com/repgraph/repgraph/netcore/internal/message"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

const (
	// maxBuffered is how many bytes may wait to leave before packets are dropped.
	maxBuffered = 256 << 10
	// maxUnread is how many messages may wait for Read, which runs after each event.
	maxUnread = 1024
)

var errBacklog = errors.New("the socket's buffer is full")

// A browserWire is the runtime's own WebSocket. The library's wrapper of it
// will not do: it drops the messages that come just before a close, and closes
// with a status that browsers refuse.
type browserWire struct {
	socket   js.Value
	listener js.Func
	opened   chan struct{}
	unread   chan []byte // closed when the socket has ended
	ended    chan struct{}
	ending   sync.Once
	out      []byte
}

var socketEvents = [...]string{"open", "message", "error", "close"}

// openWire connects to a server. A browser tells neither its address nor why a dial failed.
func openWire(ctx context.Context, target *url.URL, _ DialConfig) (stream.Wire, netip.AddrPort, error) {
	w, err := newBrowserWire(target.String())
	if err == nil {
		err = w.awaitOpen(ctx)
	}
	if err != nil {
		return nil, netip.AddrPort{}, stream.DialError(ctx, target.String(), nil, err)
	}
	return w, stream.ParsePeer(target.Host), nil
}

func newBrowserWire(address string) (w *browserWire, err error) {
	defer func() {
		if thrown := recover(); thrown != nil { // as for a ws URL on an https page
			err = fmt.Errorf("the runtime made no WebSocket: %v", thrown)
		}
	}()
	w = &browserWire{
		socket: js.Global().Get("WebSocket").New(address),
		opened: make(chan struct{}),
		unread: make(chan []byte, maxUnread),
		ended:  make(chan struct{}),
	}
	w.socket.Set("binaryType", "arraybuffer")
	w.listener = js.FuncOf(func(_ js.Value, args []js.Value) any {
		w.handle(args[0])
		return nil
	})
	for _, name := range socketEvents {
		w.socket.Call("addEventListener", name, w.listener)
	}
	return w, nil
}

func (w *browserWire) awaitOpen(ctx context.Context) error {
	defer context.AfterFunc(ctx, w.Abort)()
	select {
	case <-w.opened:
		return nil
	case <-w.ended:
		return errors.New("the WebSocket did not open; check the address, and the server's allowed origins")
	}
}

// handle runs on the event loop, so it must not block.
func (w *browserWire) handle(event js.Value) {
	switch event.Get("type").String() {
	case "open":
		close(w.opened)
	case "message":
		select {
		case w.unread <- bytesOf(event.Get("data")):
		default:
		}
	default:
		w.Abort()
	}
}

// bytesOf returns nothing for a text message, which makes it malformed.
func bytesOf(data js.Value) []byte {
	if data.Type() == js.TypeString {
		return nil
	}
	view := js.Global().Get("Uint8Array").New(data)
	m := make([]byte, min(view.Length(), stream.MaxMessage+1))
	js.CopyBytesToGo(m, view)
	return m
}

func (w *browserWire) Read() ([]byte, error) {
	m, ok := <-w.unread
	switch {
	case !ok:
		return nil, net.ErrClosed
	case len(m) > stream.MaxMessage:
		return nil, stream.ErrOversized
	}
	return m, nil
}

func (w *browserWire) Write(kind message.Kind, body []byte) error {
	if kind == message.Data && w.socket.Get("bufferedAmount").Int() >= maxBuffered {
		return errBacklog
	}
	w.out = append(append(w.out[:0], byte(kind)), body...)
	view := js.Global().Get("Uint8Array").New(len(w.out))
	js.CopyBytesToJS(view, w.out)
	w.socket.Call("send", view) // a closed socket discards it
	return nil
}

func (w *browserWire) Abort() {
	w.ending.Do(func() {
		for _, name := range socketEvents { // first, since closing may report an error at once
			w.socket.Call("removeEventListener", name, w.listener)
		}
		w.listener.Release()
		w.socket.Call("close")
		close(w.unread)
		close(w.ended)
	})
}
