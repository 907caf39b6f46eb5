package websocket

import (
	"bytes"
	"context"
	"io"

	"github.com/coder/websocket"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

// A wire carries each message as one binary WebSocket message.
type wire struct {
	conn    *websocket.Conn
	limited io.LimitedReader
	in      bytes.Buffer
	out     []byte
}

func (w *wire) Read() ([]byte, error) {
	kind, reader, err := w.conn.Reader(context.Background())
	if status := websocket.CloseStatus(err); status == websocket.StatusNormalClosure ||
		status == websocket.StatusGoingAway || status == websocket.StatusNoStatusRcvd {
		return nil, netcore.Reason{Code: netcore.Left} // as when a tab is closed
	}
	if err != nil {
		return nil, err
	}
	w.in.Reset()
	w.limited = io.LimitedReader{R: reader, N: stream.MaxMessage + 1}
	switch _, err := w.in.ReadFrom(&w.limited); {
	case err != nil:
		return nil, err
	case w.in.Len() > stream.MaxMessage:
		return nil, stream.ErrOversized
	case kind != websocket.MessageBinary:
		return nil, stream.ErrMalformed
	}
	return w.in.Bytes(), nil
}

func (w *wire) Write(kind message.Kind, body []byte) error {
	w.out = append(append(w.out[:0], byte(kind)), body...)
	return w.conn.Write(context.Background(), websocket.MessageBinary, w.out)
}

func (w *wire) Abort() { _ = w.conn.CloseNow() }
