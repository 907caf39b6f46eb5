package replayfile

import (
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// WriteClip writes a replay of the frames, objects and calls that are in both spans, which
// must have a frame in common. Every bit of it comes from source: view only chooses.
func WriteClip(out io.Writer, source, view Span) error {
	first, last := max(source.First, view.First), min(source.Last, view.Last)
	sourceWorld, sourceErr := source.worldBefore(first)
	viewWorld, viewErr := view.worldBefore(first)
	const checkpointFrames = 300
	file := newBlockWriter(out, source.schema, checkpointFrames)
	if err := errors.Join(sourceErr, viewErr, file.begin()); err != nil {
		return err
	}
	c := cutter{
		source: sourceWorld, view: viewWorld, clip: file.world,
		shown: map[layout.ID]bool{}, glimpsed: map[layout.ID]bool{}, calls: map[callOn][]map[string]any{},
	}
	for frame := first; frame <= last; frame++ {
		if err := errors.Join(view.play(c.view, frame, c.noteView), source.play(c.source, frame, c.copy)); err != nil {
			return err
		}
		if err := file.frame(frame, c.endFrame()); err != nil {
			return err
		}
	}
	return file.end()
}

// A cutter follows two worlds, and writes what they share. In each frame the view is played first.
type cutter struct {
	source, view, clip *World
	shown              map[layout.ID]bool // the objects in the clip
	records            Frame
	state              bitio.Writer
	raw                []byte

	// These are what the view had at some time in this frame.
	glimpsed map[layout.ID]bool
	calls    map[callOn][]map[string]any
}

type callOn struct {
	call   int
	target layout.ID
}

func callOf(e Event) callOn {
	if e.Object == nil {
		return callOn{e.Call, 0}
	}
	return callOn{e.Call, e.Object.ID}
}

func (c *cutter) noteView(e Event) {
	if e.Kind == Call {
		c.calls[callOf(e)] = append(c.calls[callOf(e)], e.Args)
	}
	if e.Kind == Open || e.Kind == Call && e.Object != nil {
		c.glimpsed[e.Object.ID] = true
	}
}

// takeCall reports whether the view has the same call, which is then used up.
func (c *cutter) takeCall(e Event) bool {
	calls := c.calls[callOf(e)]
	i := slices.IndexFunc(calls, func(args map[string]any) bool { return reflect.DeepEqual(args, e.Args) })
	if i >= 0 {
		c.calls[callOf(e)] = slices.Delete(calls, i, i+1)
	}
	return i >= 0
}

// copy passes on one of the source's records, if it belongs in the clip.
func (c *cutter) copy(e Event) {
	o := e.Object
	if o != nil && !c.shown[o.ID] {
		if e.Kind == Leave || !c.glimpsed[o.ID] {
			return
		}
		c.open(o) // at once, since it may have a call and be gone within the frame
		if e.Kind != Call {
			return
		}
	}
	if e.Kind == Call && !c.takeCall(e) {
		return
	}
	c.raw = e.record.Take(c.raw[:0], e.bits)
	c.records.records.Append(c.raw, e.bits)
	if e.Kind == Leave {
		delete(c.shown, o.ID)
	}
}

// open also opens what a subobject is within, which the view cannot have had it without.
func (c *cutter) open(o *Object) {
	if o.Parent != 0 && !c.shown[o.Parent] {
		c.open(c.source.Objects[o.Parent])
	}
	c.state.Reset()
	c.source.Schema.Classes[o.Class].Shape.WriteOpen(&c.state, &o.State)
	c.records.Open(o.Identity, &c.state)
	if o.Stale {
		c.records.Keep(o.ID)
	}
	c.shown[o.ID] = true
}

// inView reports whether the view has one of the source's objects. A stale copy does not stand for a live one.
func (c *cutter) inView(o *Object) bool {
	seen := c.view.Objects[o.ID]
	return seen != nil && (!seen.Stale || o.Stale) && (o.Parent == 0 || c.inView(c.source.Objects[o.Parent]))
}

// endFrame has objects enter and leave as the view does, and returns the frame's payload.
func (c *cutter) endFrame() []byte {
	var changed []layout.ID
	for id, o := range c.source.Objects {
		if c.inView(o) != c.shown[id] {
			changed = append(changed, id)
		}
	}
	slices.Sort(changed) // a parent's ID is lower than its children's
	for _, id := range changed {
		if !c.shown[id] {
			c.open(c.source.Objects[id])
		}
	}
	for _, id := range slices.Backward(changed) {
		if !c.inView(c.source.Objects[id]) {
			c.records.Leave(id, graph.Relevancy) // the view's own reason may be a secret
			delete(c.shown, id)
		}
	}
	clear(c.glimpsed)
	clear(c.calls)
	return join([]*Frame{c.newNames(), c.records.move()}).take(c.source.Clock)
}

func (c *cutter) newNames() *Frame {
	names := new(Frame)
	if len(c.clip.names) == len(c.source.names) {
		return names
	}
	for _, symbol := range slices.Sorted(maps.Keys(c.source.names)) {
		if _, known := c.clip.names[symbol]; !known {
			names.Name(symbol, c.source.names[symbol])
		}
	}
	return names
}
