package replayfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/repgraph/repgraph/internal/bitio"
)

// maxFrame keeps frame numbers where a float64 holds them.
const maxFrame = 1 << 53

// An Index is what one pass over a file finds.
type Index struct {
	Format int
	Schema *Schema
	// First and Last are the clocks of the first frame and of the last whole one.
	First, Last Clock
	Checkpoints []Checkpoint
	Size        int64
	// Cut says that the recording never finished.
	Cut bool
	// Captured says that it holds a capture of the match, and so secrets.
	Captured bool

	captureStart int64
	start        int64 // of the first frame
}

// A Checkpoint is where a checkpoint is.
type Checkpoint struct {
	Frame  uint64
	offset int64
}

// scan checks every block's checksums and order, but not its records.
func scan(r *bufio.Reader, size int64) (*Index, error) {
	var preamble [preambleSize]byte
	if _, err := io.ReadFull(r, preamble[:]); err != nil && size >= int64(preambleSize) {
		return nil, err
	} else if err != nil || string(preamble[:len(magic)]) != magic {
		return nil, fmt.Errorf("it is not a replay: byte 0 does not start %q and a version", magic)
	}
	version := binary.LittleEndian.Uint32(preamble[len(magic):])
	if version < 1 || version > Version {
		return nil, fmt.Errorf("byte %d gives the replay's format as %d, and this program reads formats 1 to %d; use a newer one", len(magic), version, Version)
	}
	x := &Index{Format: int(version), Size: size, Cut: true}
	var buffer []byte
	for offset := int64(preambleSize); offset < size; {
		h, payload, err := readBlock(r, size-offset, buffer)
		if errors.Is(err, io.ErrUnexpectedEOF) || x.Cut && zeroTail(r, err, size-offset-headerSize-int64(h.size)) {
			break
		}
		if err == nil {
			err = x.add(h, payload, offset)
		}
		if err != nil {
			return nil, damaged(offset, h, x.Last.Frame, err)
		}
		offset, buffer = offset+headerSize+int64(h.size), payload
	}
	if x.First.Frame == 0 {
		return nil, fmt.Errorf("the replay ends at byte %d, before its first frame", size)
	}
	return x, nil
}

// zeroTail reports whether a block failed because the file is zeros from within
// it to its end, as some file systems leave one after a crash.
func zeroTail(r *bufio.Reader, failure error, left int64) bool {
	if !errors.Is(failure, errHeader) && !errors.Is(failure, errChecksum) {
		return false
	}
	if r.UnreadByte() != nil {
		return false
	}
	for range left + 1 {
		if b, err := r.ReadByte(); b != 0 || err != nil {
			return false
		}
	}
	return true
}

func (x *Index) add(h header, payload []byte, offset int64) (err error) {
	started := x.First.Frame != 0
	switch {
	case !x.Cut, (h.kind == blockSchema) != (x.Schema == nil):
		return errOrder
	case h.kind == blockSchema:
		x.Schema, err = parseSchema(payload)
	case h.kind == blockFrame && h.frame > 0 && h.frame < maxFrame && (!started || h.frame == x.Last.Frame+1):
		r := bitio.NewReader(payload)
		clock := readClock(r, h.frame)
		if !started {
			x.First, x.start = clock, offset
		}
		x.Last, err = clock, r.Err()
	case h.kind == blockCapture && !started && !x.Captured:
		x.Captured, x.captureStart = true, offset
	case h.kind == blockCapture && x.Captured && started && h.frame == x.Last.Frame+1:
	case h.kind == blockCheckpoint && started && h.frame == x.Last.Frame:
		x.Checkpoints = append(x.Checkpoints, Checkpoint{h.frame, offset})
	case h.kind == blockEnd && h.frame == x.Last.Frame:
		x.Cut = false
	default:
		return errOrder
	}
	return err
}
