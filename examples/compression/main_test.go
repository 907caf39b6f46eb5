package main

import (
	"bytes"
	"testing"

	"github.com/repgraph/repgraph/netcore"
)

func Example() {
	main()
	// Output:
	// the wire carried under 100 bytes: true
	// the client got 1020 bytes
}

func FuzzDeflater(f *testing.F) {
	d := newDeflater()
	f.Add([]byte("short"))
	f.Add(make([]byte, netcore.MaxPacket))
	f.Add(d.Encode(nil, make([]byte, 500_000)))
	f.Fuzz(func(t *testing.T, input []byte) {
		input = input[:min(len(input), netcore.MaxPacket)]
		if packet, err := d.Decode(nil, input); err == nil && len(packet) > netcore.MaxPacket {
			t.Errorf("it inflated to %d bytes", len(packet))
		}
		encoded := d.Encode(nil, input)
		if packet, err := d.Decode(nil, encoded); err != nil || !bytes.Equal(packet, input) || len(encoded) > len(input)+netcore.MaxGrowth {
			t.Errorf("it came back as %x, %v, by way of %d bytes", packet, err, len(encoded))
		}
	})
}
