package udp

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

const (
	headerSize = 1 + 4 + 8 // type, link ID, counter
	tagSize    = 16
	// sealOverhead is what sealing adds to a message's body.
	sealOverhead = headerSize + 1 + tagSize
)

// keys seal and open the datagrams of one link.
type keys struct {
	id       uint32
	out, in  direction
	sent     uint64
	received replayWindow
}

type direction struct {
	aead  cipher.AEAD
	nonce [12]byte // kept here, where passing it to aead allocates nothing
}

func newKeys(id uint32, out, in [32]byte) (*keys, error) {
	k := &keys{id: id}
	if err := k.out.init(out); err != nil {
		return nil, err
	}
	return k, k.in.init(in)
}

func (d *direction) init(key [32]byte) error {
	block, err := aes.NewCipher(key[:])
	if err == nil {
		d.aead, err = cipher.NewGCM(block)
	}
	return err
}

func (d *direction) nonceFor(counter uint64) []byte {
	binary.BigEndian.PutUint64(d.nonce[4:], counter)
	return d.nonce[:]
}

// seal returns a message as a datagram, built in buffer.
func (k *keys) seal(buffer []byte, kind message.Kind, body []byte) []byte {
	datagram := binary.BigEndian.AppendUint32(append(buffer[:0], typeSealed), k.id)
	datagram = binary.BigEndian.AppendUint64(datagram, k.sent)
	datagram = append(append(datagram, byte(kind)), body...)
	header, plaintext := datagram[:headerSize], datagram[headerSize:]
	sealed := k.out.aead.Seal(plaintext[:0], k.out.nonceFor(k.sent), plaintext, header)
	k.sent++
	return append(header, sealed...)
}

// An opened datagram is an authentic message that has not come before.
type opened struct {
	kind   message.Kind
	body   []byte
	newest bool // no later one has come
}

// linkID returns the link that a sealed datagram claims to belong to.
func linkID(datagram []byte) (uint32, bool) {
	if len(datagram) < sealOverhead || datagram[0] != typeSealed {
		return 0, false
	}
	return binary.BigEndian.Uint32(datagram[1:]), true
}

// open decrypts a datagram in place, or says why it is rejected.
func (k *keys) open(datagram []byte) (opened, netcore.Cause) {
	if _, ok := linkID(datagram); !ok {
		return opened{}, netcore.CauseMalformed
	}
	header, sealed := datagram[:headerSize], datagram[headerSize:]
	counter := binary.BigEndian.Uint64(header[5:])
	plaintext, err := k.in.aead.Open(sealed[:0], k.in.nonceFor(counter), sealed, header)
	if err != nil {
		return opened{}, netcore.CauseUnauthentic
	}
	newest := counter > k.received.highest
	if !k.received.admit(counter) {
		return opened{}, netcore.CauseReplayed
	}
	return opened{message.Kind(plaintext[0]), plaintext[1:], newest}, ""
}
