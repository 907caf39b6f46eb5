package sim

import (
	"errors"
	"slices"
)

// A path has a codec of its own, with deltas. A delta is how many of the old
// points to keep and a checksum of them all, then the new points; so one that is
// applied to the wrong value is noticed.
type path struct{ Points []byte }

func (p path) AppendReplica(b []byte) []byte { return append(b, p.Points...) }

func (p *path) ReadReplica(b []byte) error {
	p.Points = b
	return nil
}

func (p path) AppendReplicaDelta(b []byte, old path) []byte {
	keep := 0
	for keep < min(len(p.Points), len(old.Points), 255) && p.Points[keep] == old.Points[keep] {
		keep++
	}
	return append(append(b, byte(keep), byte(mixBytes(0, old.Points))), p.Points[keep:]...)
}

func (p *path) ReadReplicaDelta(b []byte) error {
	if len(b) < 2 || int(b[0]) > len(p.Points) || b[1] != byte(mixBytes(0, p.Points)) {
		return errors.New("the delta is from another path")
	}
	p.Points = slices.Concat(p.Points[:b[0]], b[2:])
	return nil
}
