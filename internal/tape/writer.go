package tape

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"sync"
)

// A Writer writes a replay on a goroutine of its own. That goroutine also plays
// the frames into a world, from which it makes the checkpoints, so they cost the
// server nothing.
type Writer struct {
	maxQueue int
	finished sync.WaitGroup

	mu      sync.Mutex
	changed sync.Cond
	queue   []queuedFrame
	queued  int // bytes, until they are written
	closed  bool
	err     error

	// These are the goroutine's.
	out        *bufio.Writer
	world      *World
	interval   int
	sinceFrame int // frames and bytes since the last checkpoint
	sinceBytes int
	lastSize   int
}

type queuedFrame struct {
	frame   uint64
	payload []byte
}

func (q queuedFrame) size() int { return headerSize + len(q.payload) }

// NewWriter starts a replay of a schema, given as its description. Checkpoints
// are at least interval frames apart, and up to maxQueue bytes may wait for out.
func NewWriter(out io.Writer, description []byte, interval, maxQueue int) (*Writer, error) {
	schema, err := parseSchema(description)
	if err != nil {
		return nil, err
	}
	w := &Writer{maxQueue: maxQueue, out: bufio.NewWriterSize(out, 64<<10), world: newWorld(schema), interval: interval}
	w.changed.L = &w.mu
	w.finished.Go(func() { w.fail(w.run()) })
	return w, nil
}

// Write queues a frame and empties it. It never blocks. Once it has returned an
// error, it takes no more.
func (w *Writer) Write(f *Frame, clock Clock) error {
	next := queuedFrame{clock.Frame, f.take(clock)}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil && w.queued > w.maxQueue {
		w.err = fmt.Errorf("over %d bytes wait to be written; use a faster disk, or a longer queue", w.maxQueue)
	}
	if w.err == nil {
		w.queue, w.queued = append(w.queue, next), w.queued+next.size()
		w.changed.Signal()
	}
	return w.err
}

// Finish has the replay ended once its queue is written. It does not wait.
func (w *Writer) Finish() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	w.changed.Signal()
}

// Close finishes the replay, waits for that, and returns the first error.
func (w *Writer) Close() error {
	w.Finish()
	w.finished.Wait()
	return w.Err()
}

// Err returns the first error.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

func (w *Writer) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.queue = nil; w.err == nil {
		w.err = err
	}
}

// await notes that some bytes have been written, and returns the next frames.
// It returns none when there will be no more.
func (w *Writer) await(written int) (frames []queuedFrame) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.queued -= written; len(w.queue) == 0 && !w.closed; {
		w.changed.Wait()
	}
	frames, w.queue = w.queue, nil
	return frames
}

func (w *Writer) run() error {
	if _, err := w.out.Write(binary.LittleEndian.AppendUint32([]byte(magic), Version)); err != nil {
		return err
	}
	if err := writeBlock(w.out, blockSchema, 0, w.world.Schema.JSON); err != nil {
		return err
	}
	for written := 0; ; {
		if err := w.out.Flush(); err != nil {
			return err
		}
		frames := w.await(written)
		if written = 0; len(frames) == 0 {
			break
		}
		for _, q := range frames {
			if err := w.write(q); err != nil {
				return err
			}
			written += q.size()
		}
	}
	if w.Err() != nil {
		return nil // with no end, the file says that it was cut short
	}
	if err := writeBlock(w.out, blockEnd, w.world.Frame, nil); err != nil {
		return err
	}
	return w.out.Flush()
}

func (w *Writer) write(q queuedFrame) error {
	if err := w.world.apply(q.frame, q.payload, nil); err != nil {
		return fmt.Errorf("frame %d cannot be read back: %w", q.frame, err)
	}
	if err := writeBlock(w.out, blockFrame, q.frame, q.payload); err != nil {
		return err
	}
	// In a quiet world, the frames are quicker to read than a checkpoint would be.
	w.sinceFrame, w.sinceBytes = w.sinceFrame+1, w.sinceBytes+q.size()
	if w.sinceFrame < w.interval || w.sinceBytes < w.lastSize {
		return nil
	}
	payload := w.world.checkpoint()
	w.sinceFrame, w.sinceBytes, w.lastSize = 0, 0, len(payload)
	return writeBlock(w.out, blockCheckpoint, q.frame, payload)
}
