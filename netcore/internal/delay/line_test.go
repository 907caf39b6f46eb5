package delay

import (
	"encoding/binary"
	"math"
	"testing"
	"time"
)

func TestEachFaultHappensAtItsRate(t *testing.T) {
	const sent = 20_000
	for _, f := range []Faults{{}, {Loss: 0.25}, {Duplication: 0.25}, {Reordering: 0.25}, {Latency: time.Second, Jitter: 40 * time.Millisecond}} {
		line, start := NewLine(1, 2), time.Unix(0, 0)
		var arrived, overtaken, highest int
		for ms := range sent + 2000 {
			now := start.Add(time.Duration(ms) * time.Millisecond)
			if ms < sent {
				line.Push(now, binary.BigEndian.AppendUint32(nil, uint32(ms)), f)
			}
			for packet, ok := line.Pop(now, nil); ok; packet, ok = line.Pop(now, nil) {
				left := int(binary.BigEndian.Uint32(packet))
				took := time.Duration(ms-left) * time.Millisecond
				if took < f.Latency || f.Reordering == 0 && took > f.Latency+f.Jitter {
					t.Fatalf("%+v: a packet took %v", f, took)
				}
				if left < highest {
					overtaken++
				}
				arrived, highest = arrived+1, max(highest, left)
			}
		}
		if math.Abs(float64(arrived)/sent-(1-f.Loss+f.Duplication)) > 0.01 || math.Abs(float64(overtaken)/sent-f.Reordering) > 0.01 {
			t.Errorf("%+v: of %d packets, %d arrived and %d were overtaken", f, sent, arrived, overtaken)
		}
	}
}
