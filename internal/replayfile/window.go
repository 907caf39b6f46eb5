package replayfile

import (
	"slices"
	"sort"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
)

// foldFrames is how many frames fall out of a window before they are folded into its checkpoint.
const foldFrames = 32

// A Window is a [Recorder] that keeps only the last frames, in memory. Another
// goroutine folds the older ones into a checkpoint, a batch at a time.
type Window struct {
	length time.Duration
	span   Span
	folded chan fold // nil unless a fold is under way

	// The first frame has no payload while more backfill may come for it.
	backfill []*Frame
	first    *Frame
	holding  bool
}

// A Span is some frames, and the world before them. It never changes, so any goroutine may read it.
type Span struct {
	schema     *Schema
	checkpoint []byte // nil if that world is empty
	frames     []keptFrame
	// First and Last are the frames that a clip may show.
	First, Last uint64
}

type keptFrame struct {
	Clock
	payload []byte
}

// A fold is a checkpoint that stands for the first frames of a span.
type fold struct {
	checkpoint []byte
	frames     int
	err        error
}

// NewWindow returns one that keeps so much of the game's time.
func NewWindow(length time.Duration) *Window { return &Window{length: length} }

// Start implements [Recorder].
func (w *Window) Start(description []byte) (err error) {
	w.span.schema, err = parseSchema(description)
	return err
}

// Write implements [Recorder].
func (w *Window) Write(f *Frame, clock Clock, _ func(layout.ID) bool) error {
	if len(w.span.frames) == 0 {
		w.first, w.span.frames = f.move(), []keptFrame{{Clock: clock}}
		w.finishFirst()
		return nil
	}
	w.span.frames = append(w.span.frames, keptFrame{clock, f.take(clock)})
	if w.holding {
		return nil
	}
	return w.trim()
}

// Backfill implements [Recorder].
func (w *Window) Backfill(f *Frame, last bool) {
	w.backfill, w.holding = append(w.backfill, f.move()), !last
	w.finishFirst()
}

func (w *Window) finishFirst() {
	if w.first != nil && !w.holding {
		first := &w.span.frames[0]
		first.payload = join(append(w.backfill, w.first)).take(first.Clock)
		w.first, w.backfill = nil, nil
	}
}

// Stop implements [Recorder]. What is kept can still be read.
func (w *Window) Stop() {
	_ = w.takeFold() // without it the frames are still there, and a clip meets the same error
}

// expired returns how many frames are too old for a clip.
func (w *Window) expired() int {
	frames := w.span.frames
	oldest := frames[len(frames)-1].Time - w.length
	return sort.Search(len(frames), func(i int) bool { return frames[i].Time >= oldest })
}

// trim waits only for a fold that has fallen several batches behind, which bounds the memory.
func (w *Window) trim() error {
	if len(w.folded) > 0 || w.expired() > 8*foldFrames {
		if err := w.takeFold(); err != nil {
			return err
		}
	}
	if count := w.expired(); w.folded == nil && count >= foldFrames {
		span, folded := w.span, make(chan fold, 1)
		w.folded = folded
		go func() { folded <- span.fold(count) }()
	}
	return nil
}

func (w *Window) takeFold() error {
	if w.folded == nil {
		return nil
	}
	done := <-w.folded
	w.folded = nil
	if done.err == nil {
		w.span.checkpoint, w.span.frames = done.checkpoint, slices.Clone(w.span.frames[done.frames:])
	}
	return done.err
}

// Span returns what the window has now, and false if its first frame is not yet whole.
func (w *Window) Span() (Span, bool) {
	s := w.span
	if len(s.frames) == 0 || w.holding {
		return Span{}, false
	}
	s.First, s.Last = s.frames[w.expired()].Frame, s.frames[len(s.frames)-1].Frame
	return s, true
}

func (s *Span) fold(frames int) fold {
	world, err := s.worldBefore(s.frames[frames].Frame)
	if err != nil {
		return fold{err: err}
	}
	return fold{checkpoint: world.checkpoint(), frames: frames}
}

func (s *Span) worldBefore(frame uint64) (world *World, err error) {
	world, oldest := newWorld(s.schema), s.frames[0].Frame
	if s.checkpoint != nil {
		err = world.apply(oldest-1, s.checkpoint, nil)
	}
	for number := oldest; number < frame && err == nil; number++ {
		err = s.play(world, number, nil)
	}
	return world, err
}

func (s *Span) play(world *World, frame uint64, visit func(Event)) error {
	return world.apply(frame, s.frames[frame-s.frames[0].Frame].payload, visit)
}
