package replayfile

import "errors"

// A capture has a block before that of each frame, so a file that was cut short has both or
// neither of its last. This package does not look into them.

// ErrNoCapture is the error for a replay that has none.
var ErrNoCapture = errors.New("it is a replay without a capture, so it lacks the players and the hidden fields; " +
	`record one with replay.Config.Capture, or with "repgraph demo --capture"`)

// SetCapture gives the frame its part of a capture, and keeps the bytes.
func (f *Frame) SetCapture(data []byte) { f.capture = data }

func (s *blockWriter) capture(frame uint64, data []byte) error {
	if data == nil {
		return nil
	}
	return writeBlock(s.out, blockCapture, frame, data)
}

// RewindCapture has [Reader.NextCapture] start from the first frame. The reader is then for nothing else.
func (r *Reader) RewindCapture() error {
	if !r.Captured {
		return ErrNoCapture
	}
	return r.moveTo(r.captureStart)
}

// NextCapture returns the next frame's part of the capture, which lasts until the next call.
func (r *Reader) NextCapture() ([]byte, error) {
	for {
		h, payload, err := readBlock(r.in, r.Size-r.offset, r.buffer)
		if err != nil {
			return nil, damaged(r.offset, h, r.Last.Frame, err)
		}
		r.offset, r.buffer = r.offset+headerSize+int64(h.size), payload
		if h.kind == blockCapture {
			return payload, nil
		}
	}
}
