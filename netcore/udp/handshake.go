package udp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/flynn/noise"

	"github.com/repgraph/repgraph/netcore/internal/message"
)

// The first byte of a datagram.
const (
	typeHello = 1 + iota
	typeRetry
	typeWelcome
	typeSealed
)

const (
	maxDatagram = 1200

	cookieSize = 16
	echoSize   = 8 // of the client's ephemeral key: an answer shows that its sender saw the hello

	// A hello is padded to be longer than either answer to it.
	helloSize   = 128
	retrySize   = 2 + echoSize + cookieSize
	welcomeSize = 1 + echoSize + 32 + (32 + tagSize) + (4 + tagSize)
)

type cookie [cookieSize]byte

// A hello opens a handshake. Its ephemeral key is the first Noise message.
type hello struct {
	version   byte
	ephemeral PublicKey
	cookie    cookie
}

func (h hello) encode() []byte {
	datagram := make([]byte, helloSize)
	datagram[0], datagram[1] = typeHello, h.version
	copy(datagram[2:], h.ephemeral[:])
	copy(datagram[34:], h.cookie[:])
	return datagram
}

func parseHello(datagram []byte) (hello, bool) {
	if len(datagram) < helloSize {
		return hello{}, false
	}
	return hello{datagram[1], PublicKey(datagram[2:]), cookie(datagram[34:])}, true
}

// appendRetry asks for the hello again, with a cookie.
func appendRetry(dst []byte, h hello, c cookie) []byte {
	dst = append(dst, typeRetry, message.Version)
	return append(append(dst, h.ephemeral[:echoSize]...), c[:]...)
}

// parseRetry reads the server's version and cookie, if the datagram answers h.
func parseRetry(datagram []byte, h hello) (version byte, c cookie, ok bool) {
	if len(datagram) != retrySize || datagram[0] != typeRetry || !bytes.HasPrefix(datagram[2:], h.ephemeral[:echoSize]) {
		return 0, c, false
	}
	return datagram[1], cookie(datagram[2+echoSize:]), true
}

// newNoise starts Noise_NX_25519_AESGCM_SHA256. In NX the server sends its key,
// so a client needs none in advance, and can check it before sending a token.
func newNoise(config noise.Config) (*noise.HandshakeState, error) {
	config.CipherSuite = noise.NewCipherSuite(noise.DH25519, noise.CipherAESGCM, noise.HashSHA256)
	config.Pattern = noise.HandshakeNX
	config.Prologue = []byte("repgraph udp 2")
	return noise.NewHandshakeState(config)
}

// writeWelcome is the server's half of the handshake.
func writeWelcome(h hello, id uint32, static noise.DHKey, random io.Reader) ([]byte, *keys, error) {
	state, err := newNoise(noise.Config{StaticKeypair: static, Random: random})
	if err != nil {
		return nil, nil, err
	}
	if _, _, _, err := state.ReadMessage(nil, h.ephemeral[:]); err != nil {
		return nil, nil, err
	}
	header := append([]byte{typeWelcome}, h.ephemeral[:echoSize]...)
	datagram, toServer, toClient, err := state.WriteMessage(header, binary.BigEndian.AppendUint32(nil, id))
	if err != nil {
		return nil, nil, err
	}
	k, err := newKeys(id, toClient.UnsafeKey(), toServer.UnsafeKey())
	return datagram, k, err
}

// readWelcome is the client's half. It starts from the ephemeral secret each
// time, so that a damaged welcome cannot spoil the state for a good one.
func readWelcome(datagram []byte, h hello, ephemeral PrivateKey) (*keys, PublicKey, error) {
	if len(datagram) != welcomeSize || datagram[0] != typeWelcome || !bytes.HasPrefix(datagram[1:], h.ephemeral[:echoSize]) {
		return nil, PublicKey{}, errors.New("not a welcome for this client")
	}
	state, err := newNoise(noise.Config{Initiator: true, Random: bytes.NewReader(ephemeral.bytes())})
	if err != nil {
		return nil, PublicKey{}, err
	}
	if _, _, _, err := state.WriteMessage(nil, nil); err != nil {
		return nil, PublicKey{}, err
	}
	id, toServer, toClient, err := state.ReadMessage(nil, datagram[1+echoSize:])
	if err != nil {
		return nil, PublicKey{}, err
	}
	k, err := newKeys(binary.BigEndian.Uint32(id), toServer.UnsafeKey(), toClient.UnsafeKey())
	return k, PublicKey(state.PeerStatic()), err
}
