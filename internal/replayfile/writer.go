package replayfile

import (
	"fmt"
	"io"
	"sync"
)

// A Writer queues frames for a goroutine of its own, so that neither writing them
// nor making checkpoints costs the server anything.
type Writer struct {
	maxQueue int
	finished sync.WaitGroup

	mu      sync.Mutex
	changed sync.Cond
	queue   []queuedFrame
	queued  int // bytes, until they are written
	// backfill goes before the first frame's records. While more may come, frames are
	// held in the queue, and do not count towards its limit.
	backfill []*Frame
	holding  bool
	closed   bool
	err      error
}

type queuedFrame struct {
	clock   Clock
	records *Frame
	size    int // as counted in queued
}

// NewWriter starts a replay of a schema, given as its description. Checkpoints
// are at least interval frames apart, and up to maxQueue bytes may wait for out.
func NewWriter(out io.Writer, description []byte, interval, maxQueue int) (*Writer, error) {
	schema, err := parseSchema(description)
	if err != nil {
		return nil, err
	}
	w := &Writer{maxQueue: maxQueue}
	w.changed.L = &w.mu
	w.finished.Go(func() { w.fail(w.run(newBlockWriter(out, schema, interval))) })
	return w, nil
}

// Write queues a frame and empties it. It never blocks. Once it has returned an
// error, it takes no more.
func (w *Writer) Write(f *Frame, clock Clock) error {
	next := queuedFrame{clock: clock, records: f.move()}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.holding {
		const clockSize = 12
		next.size = headerSize + clockSize + next.records.records.Len()/8 + len(next.records.capture)
	}
	if w.err == nil && w.queued > w.maxQueue {
		w.err = fmt.Errorf("over %d bytes wait to be written; use a faster disk, or a longer queue", w.maxQueue)
	}
	if w.err == nil {
		w.queue, w.queued = append(w.queue, next), w.queued+next.size
		w.changed.Signal()
	}
	return w.err
}

// Backfill implements that method of [Recorder].
func (w *Writer) Backfill(f *Frame, last bool) {
	more := f.move()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.backfill, w.holding = append(w.backfill, more), !last
	w.changed.Signal()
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
	return w.failure()
}

func (w *Writer) failure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

func (w *Writer) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = nil
	if w.err == nil {
		w.err = err
	}
}

// await notes that some bytes have been written, and returns the next frames.
// It returns none when there will be no more.
func (w *Writer) await(written int) (backfill []*Frame, frames []queuedFrame) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.queued -= written; (len(w.queue) == 0 || w.holding) && !w.closed; {
		w.changed.Wait()
	}
	backfill, frames = w.backfill, w.queue
	w.backfill, w.queue = nil, nil
	return backfill, frames
}

func join(parts []*Frame) *Frame {
	whole := &Frame{capture: parts[len(parts)-1].capture}
	for _, part := range parts {
		whole.append(part)
	}
	return whole
}

func (w *Writer) run(s *blockWriter) error {
	if err := s.begin(); err != nil {
		return err
	}
	backfill, frames := w.await(0)
	if len(frames) > 0 {
		frames[0].records = join(append(backfill, frames[0].records))
	}
	for len(frames) > 0 {
		written := 0
		for _, q := range frames {
			if err := s.capture(q.clock.Frame, q.records.capture); err != nil {
				return err
			}
			if err := s.frame(q.clock.Frame, q.records.take(q.clock)); err != nil {
				return err
			}
			written += q.size
		}
		if err := s.flush(); err != nil {
			return err
		}
		_, frames = w.await(written)
	}
	if w.failure() != nil {
		return nil // with no end, the file says that it was cut short
	}
	return s.end()
}
