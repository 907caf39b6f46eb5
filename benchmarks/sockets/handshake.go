package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"time"

	"github.com/flynn/noise"
)

// The handshake of docs/protocol-transports.md.
const (
	transportVersion = 2

	typeHello   = 1
	typeRetry   = 2
	typeWelcome = 3

	helloSize = 128
	keyAt     = 2  // in a hello
	cookieAt  = 34 // in a hello
	echoSize  = 8

	repeatInterval = 200 * time.Millisecond
)

// A handshake takes one bot into a listener.
type handshake struct {
	noise    *noise.HandshakeState
	hello    [helloSize]byte
	cipher   *linkCipher // once welcomed
	accepted bool
}

func newHandshake() (*handshake, error) {
	state, err := noise.NewHandshakeState(noise.Config{
		CipherSuite: noise.NewCipherSuite(noise.DH25519, noise.CipherAESGCM, noise.HashSHA256),
		Pattern:     noise.HandshakeNX,
		Prologue:    []byte("repgraph udp 2"),
		Initiator:   true,
	})
	if err != nil {
		return nil, err
	}
	key, _, _, err := state.WriteMessage(nil, nil)
	h := &handshake{noise: state, hello: [helloSize]byte{typeHello, transportVersion}}
	copy(h.hello[keyAt:], key)
	return h, err
}

// request returns the datagram that asks for the next step.
func (h *handshake) request() []byte {
	if h.cipher == nil {
		return h.hello[:]
	}
	return h.cipher.seal(nil, kindToken, []byte{0, 1}) // one part, which is empty
}

// take moves on if the datagram answers this handshake, and reports whether it did.
func (h *handshake) take(datagram []byte) bool {
	if h.cipher != nil {
		if id, ok := linkID(datagram); !ok || id != h.cipher.id {
			return false
		}
		kind, _, ok := h.cipher.open(datagram)
		h.accepted = ok && (kind == kindAccept || kind == kindData)
		return h.accepted
	}
	echo := h.hello[keyAt:][:echoSize]
	if cookie, ok := bytes.CutPrefix(datagram, slices.Concat([]byte{typeRetry, transportVersion}, echo)); ok {
		copy(h.hello[cookieAt:], cookie)
		return true
	}
	welcome, ok := bytes.CutPrefix(datagram, slices.Concat([]byte{typeWelcome}, echo))
	return ok && h.takeWelcome(welcome)
}

func (h *handshake) takeWelcome(welcome []byte) bool {
	id, toServer, toBot, err := h.noise.ReadMessage(nil, welcome)
	if err != nil {
		return false
	}
	h.cipher = newLinkCipher(binary.BigEndian.Uint32(id), toServer.UnsafeKey(), toBot.UnsafeKey())
	return true
}

// shakeHands opens several links to a listener at once, all from one socket.
func shakeHands(ctx context.Context, conn *net.UDPConn, server netip.AddrPort, count int) (ciphers []*linkCipher, err error) {
	pending := make([]*handshake, count)
	for i := range pending {
		if pending[i], err = newHandshake(); err != nil {
			return nil, err
		}
	}
	ask := func(h *handshake) { _, _ = conn.WriteToUDPAddrPort(h.request(), server) } // it is repeated
	buffer := make([]byte, maxDatagram)
	for repeat := true; len(pending) > 0; {
		if err := ctx.Err(); err != nil {
			return nil, fmt.Errorf("%d bots were not admitted: %w", len(pending), err)
		}
		if repeat {
			for _, h := range pending {
				ask(h)
			}
			_ = conn.SetReadDeadline(time.Now().Add(repeatInterval)) // the read reports a closed socket
		}
		size, err := conn.Read(buffer)
		repeat = errors.Is(err, os.ErrDeadlineExceeded)
		if err != nil && !repeat {
			return nil, err
		}
		i := slices.IndexFunc(pending, func(h *handshake) bool { return h.take(buffer[:size]) })
		switch {
		case i < 0:
		case pending[i].accepted:
			ciphers = append(ciphers, pending[i].cipher)
			pending = slices.Delete(pending, i, i+1)
		default:
			ask(pending[i])
		}
	}
	return ciphers, conn.SetReadDeadline(time.Time{})
}
