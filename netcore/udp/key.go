package udp

import (
	"crypto/ecdh"
	"crypto/rand"
	"encoding/hex"
	"fmt"
)

// A PrivateKey is a server's X25519 secret. As text it is 64 hexadecimal digits.
type PrivateKey [32]byte

// A PublicKey is what clients know a server by. As text it is 64 hexadecimal digits.
type PublicKey [32]byte

// GenerateKey returns a new random key.
func GenerateKey() PrivateKey {
	var key PrivateKey
	rand.Read(key[:])
	return key
}

// Public returns the key for clients to pin.
func (k PrivateKey) Public() PublicKey {
	private, err := ecdh.X25519().NewPrivateKey(k[:])
	if err != nil {
		panic(err) // any 32 bytes are a key, unless the runtime forbids X25519
	}
	return PublicKey(private.PublicKey().Bytes())
}

// String keeps the secret out of logs. Use MarshalText to store it.
func (k PrivateKey) String() string { return "(private key)" }

// MarshalText implements [encoding.TextMarshaler].
func (k PrivateKey) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, k[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (k *PrivateKey) UnmarshalText(text []byte) error { return parseKey((*[32]byte)(k), text) }

func (k PublicKey) String() string { return hex.EncodeToString(k[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (k PublicKey) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (k *PublicKey) UnmarshalText(text []byte) error { return parseKey((*[32]byte)(k), text) }

func parseKey(key *[32]byte, text []byte) error {
	raw, err := hex.AppendDecode(nil, text)
	if err != nil || len(raw) != len(key) {
		return fmt.Errorf("a key is 64 hexadecimal digits, and these %d bytes are not", len(text))
	}
	copy(key[:], raw)
	return nil
}
