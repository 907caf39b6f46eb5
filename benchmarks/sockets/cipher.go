package main

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"

	"github.com/repgraph/repgraph/netcore"
)

// The sealed datagram of docs/protocol-transports.md.
const (
	typeSealed  = 4
	headerSize  = 1 + 4 + 8 // type, link ID, counter
	maxDatagram = headerSize + 1 + netcore.MaxPacket + 16

	kindData   = 0
	kindToken  = 1
	kindAccept = 2
	kindClose  = 3
)

// A linkCipher seals and opens the datagrams of one side of a link. Sealing and
// opening may run at the same time. It does not look for replays.
type linkCipher struct {
	id                uint32
	out, in           cipher.AEAD
	outNonce, inNonce [12]byte
	sent              uint64
}

func newLinkCipher(id uint32, out, in [32]byte) *linkCipher {
	return &linkCipher{id: id, out: newAEAD(out), in: newAEAD(in)}
}

// bareCipher returns either side of a link that has had no handshake. Its keys are no secret.
func bareCipher(id uint32) *linkCipher {
	var key [32]byte
	binary.BigEndian.PutUint32(key[:], id)
	return newLinkCipher(id, key, key)
}

func newAEAD(key [32]byte) cipher.AEAD {
	block, _ := aes.NewCipher(key[:]) // only a key of another size fails
	aead, _ := cipher.NewGCM(block)   // and only another cipher
	return aead
}

// seal returns a message as a datagram, built in buffer.
func (c *linkCipher) seal(buffer []byte, kind byte, body []byte) []byte {
	datagram := append(buffer[:0], typeSealed)
	datagram = binary.BigEndian.AppendUint32(datagram, c.id)
	datagram = binary.BigEndian.AppendUint64(datagram, c.sent)
	datagram = append(append(datagram, kind), body...)
	binary.BigEndian.PutUint64(c.outNonce[4:], c.sent)
	c.sent++
	header, plaintext := datagram[:headerSize], datagram[headerSize:]
	return append(header, c.out.Seal(plaintext[:0], c.outNonce[:], plaintext, header)...)
}

// open decrypts in place a datagram that has the link's ID.
func (c *linkCipher) open(datagram []byte) (kind byte, body []byte, ok bool) {
	header, sealed := datagram[:headerSize], datagram[headerSize:]
	copy(c.inNonce[4:], header[5:])
	plaintext, err := c.in.Open(sealed[:0], c.inNonce[:], sealed, header)
	if err != nil || len(plaintext) == 0 {
		return 0, nil, false
	}
	return plaintext[0], plaintext[1:], true
}

// linkID returns the link that a sealed datagram names.
func linkID(datagram []byte) (id uint32, ok bool) {
	if len(datagram) < headerSize || datagram[0] != typeSealed {
		return 0, false
	}
	return binary.BigEndian.Uint32(datagram[1:]), true
}
