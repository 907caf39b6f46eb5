package main

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"sync"

	"github.com/repgraph/repgraph/netcore"
)

// The first byte of a packet says how the rest is stored.
const (
	plain = iota
	deflated
)

// A deflater compresses each packet by itself, since any other may be lost.
// One serves all links: a compressor is too large to keep for each.
type deflater struct{ writers, readers sync.Pool }

func newDeflater() *deflater {
	return &deflater{
		writers: sync.Pool{New: func() any {
			w, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for a bad level
			return w
		}},
		readers: sync.Pool{New: func() any { return flate.NewReader(bytes.NewReader(nil)) }},
	}
}

func (d *deflater) Encode(dst, packet []byte) []byte {
	w := d.writers.Get().(*flate.Writer)
	defer d.writers.Put(w)
	out := bytes.NewBuffer(append(dst, deflated))
	w.Reset(out)
	if _, err := w.Write(packet); err != nil || w.Close() != nil || out.Len() > len(dst)+len(packet) {
		return append(append(dst, plain), packet...)
	}
	return out.Bytes()
}

func (d *deflater) Decode(dst, encoded []byte) ([]byte, error) {
	if len(encoded) == 0 || encoded[0] > deflated {
		return nil, errors.New("not a compressed packet")
	}
	if encoded[0] == plain {
		return append(dst, encoded[1:]...), nil
	}
	r := d.readers.Get().(io.Reader)
	defer d.readers.Put(r)
	if err := r.(flate.Resetter).Reset(bytes.NewReader(encoded[1:]), nil); err != nil {
		return nil, err
	}
	// The peer chose these bytes, so bound what they may grow into.
	out := bytes.NewBuffer(dst)
	size, err := out.ReadFrom(io.LimitReader(r, netcore.MaxPacket+1))
	if size > netcore.MaxPacket {
		return nil, errors.New("the packet inflates beyond the limit")
	}
	return out.Bytes(), err
}
