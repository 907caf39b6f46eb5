package udp

import (
	"bytes"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"unique"

	"github.com/rs/zerolog"
)

// A PrivateKey is a server's X25519 secret. Only [PrivateKey.MarshalText]
// reveals it: package fmt and loggers show "(private key)", and package json
// refuses to write it. The zero value is no key.
type PrivateKey struct {
	// A handle compares by value, yet fmt sees only an address, even in an
	// unexported field, where it cannot call Format.
	secret unique.Handle[string]
}

// A PublicKey is what clients know a server by. As text it is 64 hexadecimal digits.
type PublicKey [32]byte

// GenerateKey returns a new random key.
func GenerateKey() PrivateKey {
	var secret [32]byte
	rand.Read(secret[:])
	return privateKeyOf(secret)
}

func privateKeyOf(secret [32]byte) PrivateKey {
	if secret == [32]byte{} {
		return PrivateKey{}
	}
	return PrivateKey{unique.Make(string(secret[:]))}
}

func (k PrivateKey) bytes() []byte {
	if k == (PrivateKey{}) {
		return make([]byte, 32)
	}
	return []byte(k.secret.Value())
}

// Public returns the key for clients to pin.
func (k PrivateKey) Public() PublicKey {
	private, err := ecdh.X25519().NewPrivateKey(k.bytes())
	if err != nil {
		panic(err) // any 32 bytes are a key, unless the runtime forbids X25519
	}
	return PublicKey(private.PublicKey().Bytes())
}

// MarshalText returns the secret as 64 hexadecimal digits, to be stored.
func (k PrivateKey) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, k.bytes()), nil }

// UnmarshalText loads a stored key. It ignores space around it, such as a file's last line end.
func (k *PrivateKey) UnmarshalText(text []byte) error {
	var secret [32]byte
	if err := parseKey(&secret, text); err != nil {
		return err
	}
	*k = privateKeyOf(secret)
	return nil
}

// String hides the secret.
func (PrivateKey) String() string { return "(private key)" }

// Format implements [fmt.Formatter], and hides the secret from every verb.
func (k PrivateKey) Format(f fmt.State, _ rune) { fmt.Fprint(f, k.String()) }

// LogValue implements [slog.LogValuer], and hides the secret.
func (k PrivateKey) LogValue() slog.Value { return slog.StringValue(k.String()) }

// MarshalZerologObject implements [zerolog.LogObjectMarshaler], and hides the secret.
func (k PrivateKey) MarshalZerologObject(e *zerolog.Event) { e.Stringer("secret", k) }

// MarshalJSON always fails. Loggers write values as JSON, so it cannot give the
// secret, and a placeholder would let a program store a file that has lost its key.
func (PrivateKey) MarshalJSON() ([]byte, error) {
	return nil, errors.New("a private key is not written as JSON; to store it, write the text from its MarshalText")
}

func (k PublicKey) String() string { return hex.EncodeToString(k[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (k PublicKey) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (k *PublicKey) UnmarshalText(text []byte) error { return parseKey((*[32]byte)(k), text) }

func parseKey(key *[32]byte, text []byte) error {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	raw, err := hex.AppendDecode(nil, text)
	if err != nil || len(raw) != len(key) {
		return fmt.Errorf("a key is 64 hexadecimal digits in ASCII or UTF-8, and these %d bytes are not", len(text))
	}
	copy(key[:], raw)
	return nil
}
