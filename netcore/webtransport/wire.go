package webtransport

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

// A wire is a QUIC connection with one session, which has one stream.
type wire struct {
	conn     *quic.Conn
	session  *webtransport.Session
	control  *webtransport.Stream
	in       []byte
	sent     uint32 // datagrams; the writer's own
	received *datagramCount
}

func newWire(conn *quic.Conn, session *webtransport.Session, control *webtransport.Stream) *wire {
	return &wire{conn: conn, session: session, control: control, received: newDatagramCount()}
}

// Read keeps the stream from overtaking the datagrams: after a Sent message,
// it waits for those that the message counts.
func (w *wire) Read() ([]byte, error) {
	m, err := w.readMessage()
	if err != nil || len(m) != 5 || message.Kind(m[0]) != message.Sent {
		return m, err
	}
	w.received.await(binary.BigEndian.Uint32(m[1:]))
	return w.readMessage()
}

func (w *wire) readMessage() (m []byte, err error) {
	w.in, err = readFrame(w.control, w.in)
	var closed *webtransport.SessionError
	if errors.Is(err, io.EOF) || errors.As(err, &closed) && closed.Remote {
		return nil, netcore.Reason{Code: netcore.Left} // as when a page closes its session
	}
	return w.in, err
}

func (w *wire) ReadDatagrams(deliver func(packet []byte)) {
	for {
		packet, err := w.session.ReceiveDatagram(w.conn.Context())
		if err != nil {
			return
		}
		deliver(packet)
		w.received.add()
	}
}

func (w *wire) Write(kind message.Kind, body []byte) error {
	if kind == message.Data {
		w.sent++
		return w.session.SendDatagram(body)
	}
	var frames []byte
	if kind == message.Close && w.sent > 0 {
		frames = frame(message.Sent, binary.BigEndian.AppendUint32(nil, w.sent))
	}
	_, err := w.control.Write(append(frames, frame(kind, body)...))
	return err
}

func (w *wire) Abort() { hangUp(w.conn) }

func hangUp(conn *quic.Conn) {
	_ = conn.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "")
}

// frame puts a message after its length.
func frame(kind message.Kind, body []byte) []byte {
	return append(append(binary.BigEndian.AppendUint16(nil, uint16(1+len(body))), byte(kind)), body...)
}

// readFrame reads one message into buffer.
func readFrame(r io.Reader, buffer []byte) ([]byte, error) {
	var header [2]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return nil, err
	}
	size := int(binary.BigEndian.Uint16(header[:]))
	if size > stream.MaxMessage {
		return nil, stream.ErrOversized
	}
	buffer = slices.Grow(buffer[:0], size)[:size]
	_, err := io.ReadFull(r, buffer)
	return buffer, err
}

// quicConfig allows a peer little beyond what one session needs.
func quicConfig() *quic.Config {
	return &quic.Config{
		EnableDatagrams:                  true,
		EnableStreamResetPartialDelivery: true,
		RequireStreamCreditRelease:       true,
		HandshakeIdleTimeout:             message.HandshakeTimeout,
		MaxIdleTimeout:                   10 * time.Minute, // the game's own time-out decides, above the link
		InitialPacketSize:                1200,             // QUIC's least, which still holds the longest packet; the default needs an MTU above 1,280
		KeepAlivePeriod:                  10 * time.Second,
		MaxIncomingStreams:               8,
		MaxIncomingUniStreams:            8,
		InitialConnectionReceiveWindow:   64 << 10,
		MaxConnectionReceiveWindow:       64 << 10,
	}
}

// sessionConfig sets the limits of WebTransport's own flow control. Safari is
// reported to refuse a server that does not send all three.
func sessionConfig() *webtransport.Config {
	return &webtransport.Config{MaxIncomingStreams: 8, MaxIncomingUniStreams: 8, MaxIncomingData: 1 << 20}
}

// forHTTP3 returns a copy of config, which may be nil, that asks for HTTP/3. So
// does each config that its GetConfigForClient returns.
func forHTTP3(config *tls.Config) *tls.Config {
	return http3.ConfigureTLSConfig(cmp.Or(config, new(tls.Config)))
}

// An arrival is a QUIC connection that has yet to open its session and stream.
type arrival struct {
	conn     *quic.Conn
	deadline *time.Timer
}

type arrivalKey struct{}

// withArrival hangs up on a connection unless its arrival's deadline is stopped in time.
func withArrival(ctx context.Context, conn *quic.Conn) context.Context {
	deadline := time.AfterFunc(message.HandshakeTimeout, func() { hangUp(conn) })
	return context.WithValue(ctx, arrivalKey{}, arrival{conn, deadline})
}
