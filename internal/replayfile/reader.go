package replayfile

import (
	"bufio"
	"io"
	"sort"
)

// A Reader plays a file into its world. After an error, it returns only that.
type Reader struct {
	*Index
	// World is empty, at frame zero, until the first frame is read. A seek may
	// replace it.
	World *World

	file   io.ReadSeeker
	in     *bufio.Reader
	offset int64
	buffer []byte
	err    error
}

// NewReader reads a whole file once, to check and to index it.
func NewReader(file io.ReadSeeker) (*Reader, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file, in: bufio.NewReaderSize(file, 64<<10)}
	if err := r.moveTo(0); err != nil {
		return nil, err
	}
	r.Index, err = scan(r.in, size)
	if err != nil {
		return nil, err
	}
	r.World = newWorld(r.Schema)
	return r, r.moveTo(r.start)
}

func (r *Reader) moveTo(offset int64) error {
	_, err := r.file.Seek(offset, io.SeekStart)
	r.in.Reset(r.file)
	r.offset = offset
	return err
}

// AtEnd reports whether the world is at the last frame.
func (r *Reader) AtEnd() bool { return r.World.Frame >= r.Last.Frame }

// Next plays one frame, and gives its records to visit if that is not nil.
func (r *Reader) Next(visit func(Event)) error { return r.play(blockFrame, visit) }

// play applies the next block of a kind.
func (r *Reader) play(kind blockKind, visit func(Event)) error {
	for r.err == nil {
		offset, before := r.offset, r.World.Frame
		h, payload, err := readBlock(r.in, r.Size-offset, r.buffer)
		r.offset, r.buffer = offset+headerSize+int64(h.size), payload
		if err == nil && h.kind == kind {
			err = r.World.apply(h.frame, payload, visit)
			if err == nil {
				return nil
			}
		}
		if err != nil {
			r.err = damaged(offset, h, before, err)
		}
	}
	return r.err
}

// Seek brings the world to a frame, or to the nearest that there is.
func (r *Reader) Seek(frame uint64) error {
	frame = min(max(frame, r.First.Frame), r.Last.Frame)
	from := Checkpoint{offset: r.start}
	if after := sort.Search(len(r.Checkpoints), func(i int) bool { return r.Checkpoints[i].Frame > frame }); after > 0 {
		from = r.Checkpoints[after-1]
	}
	if at := r.World.Frame; r.err == nil && (at > frame || at < from.Frame) {
		r.World = newWorld(r.Schema)
		r.err = r.moveTo(from.offset)
		if from.Frame != 0 {
			r.err = r.play(blockCheckpoint, nil)
		}
	}
	for r.err == nil && r.World.Frame < frame {
		r.err = r.Next(nil)
	}
	return r.err
}
