package replica

import (
	"fmt"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// A playback is a session that takes a replay's records in place of packets.
type playback struct {
	*session
	classes []bridged // by their numbers in the replay
	calls   []bridged
	failure error
}

// nowhere is the link of a replay.
type nowhere struct{}

func (nowhere) Send([]byte)          {}
func (nowhere) Close(netcore.Reason) {}

// StartPlayback implements [replayfile.PlaybackStarter].
func (c *Client) StartPlayback(recorded *replayfile.Schema) replayfile.Playback {
	c.dropSession("the client plays a replay")
	c.session, c.err = &session{client: c, link: nowhere{}, replayed: true}, nil
	s := &playback{session: c.session, classes: matchClasses(recorded.Classes, c.catalog), calls: matchCalls(recorded.Calls, c.catalog)}
	if recorded.Name != c.catalog.Name() {
		s.fail(netcore.Reason{Code: netcore.Incompatible, Text: fmt.Sprintf("the replay is of schema %q, and the client of %q", recorded.Name, c.catalog.Name())})
	}
	return s
}

// fail ends the playback for something that the client cannot show.
func (s *playback) fail(err error) {
	s.failure = err
	s.end(err)
}

// Err implements [replayfile.Playback].
func (s *playback) Err() error { return s.failure }

// Active implements [replayfile.Playback].
func (s *playback) Active() bool { return s.link != nil && s.ending == nil }

// Stop implements [replayfile.Playback].
func (s *playback) Stop(why error) { s.end(why) }

// SetClock implements [replayfile.Playback].
func (s *playback) SetClock(frame float64) {
	s.arriving = frameClock{set: true, frame: frame, speed: 1}
	s.timeline = timeline{set: true, drawn: s.timeAt(frame) - s.neededDelay()}
}

// Apply implements [replayfile.Playback].
func (s *playback) Apply(from *replayfile.World, e replayfile.Event) {
	w := &s.client.world
	w.frame = float64(from.Frame)
	var r *Object
	if e.Object != nil {
		r = w.byID[e.Object.ID]
	}
	var err error
	switch {
	case !s.Active():
	case e.Kind == replayfile.Open:
		err = s.showState(from, e.Object, nil)
	case e.Object != nil && r == nil: // its class is dropped
	case e.Kind == replayfile.Update:
		err = s.showState(from, e.Object, e.Fields)
	case e.Kind == replayfile.Teleport:
		w.noteTeleport(r)
	case e.Kind == replayfile.Keep:
		s.keep(r)
	case e.Kind == replayfile.Leave:
		s.remove(r, wire.Reason(e.Reason))
	case e.Kind == replayfile.Call:
		err = s.showCall(r, e)
	}
	if err != nil {
		s.fail(err)
	}
}

// showState applies some of an object's fields or, with nil, opens it.
func (s *playback) showState(from *replayfile.World, o *replayfile.Object, fields layout.Mask) error {
	w, to := &s.client.world, s.classes[o.Class]
	parent := w.byID[o.Parent]
	if o.Parent != 0 && parent == nil {
		return nil
	}
	if to.Bridge == nil {
		return to.err
	}
	class := w.classes[to.number]
	patch, err := to.Patch(&o.State, fields, from)
	if err != nil {
		return &fault.Fault{Class: class.def.Name, ID: o.ID, Err: err}
	}
	state := objectState{class: class, id: o.ID, patch: patch}
	if parent != nil {
		st := step{kind: wire.StepAdd, objectState: state}
		if parent.root != nil {
			st.parent = parent.id
		}
		return w.applyStep(parent.actor(), st)
	}
	r := w.byID[o.ID]
	if r == nil || w.lingering[r] != 0 {
		r, err = w.replicaFor(state, nil)
		if err != nil {
			return err
		}
	}
	if r.class != class {
		return errContradiction
	}
	w.noteOpen(r)
	status := r.stale && !o.Stale || r.autonomous != o.Autonomous || r.owned != o.Owned
	r.stale, r.autonomous, r.owned = r.stale && o.Stale, o.Autonomous, o.Owned
	w.notePawn(r, o.Autonomous && (w.pawn == nil || w.pawn == r), from.Frame) // a replay does not tell the two apart
	if o.Carrier != 0 {
		w.height = o.Height
	}
	if err := w.changeActor(r, state, status, wire.Ride{Told: true, Carrier: o.Carrier}); err != nil {
		return err
	}
	if r.phase == absent {
		r.phase = deferred
		w.admit(r)
	}
	return nil
}

func (s *playback) keep(r *Object) {
	if !r.stale {
		r.stale = true
		s.client.notifier.noteAbout(r, note{kind: EventStale})
	}
}

func (s *playback) remove(r *Object, why wire.Reason) {
	if r.root != nil {
		s.client.world.removePart(r, why)
	} else {
		s.client.world.close(r, why)
	}
}

func (s *playback) showCall(r *Object, e replayfile.Event) error {
	c, to := s.client, s.calls[e.Call]
	if to.Bridge == nil {
		return to.err
	}
	def := c.catalog.Calls[to.number]
	if r == nil && def.Target != nil || r != nil && r.class.def != def.Target {
		return to.orDropped(fmt.Errorf("call %q was recorded with another target; let it go with Schema.Drop", def.Name))
	}
	call := receivedCall{number: to.number, args: newState(def.Layout)}
	switch err := to.Fill(layout.PtrOf(call.args), e.Args); {
	case err != nil:
		return &fault.Fault{Class: def.Name, Err: err}
	case r == nil || r.phase == entered:
		c.notifier.note(note{kind: EventCall, replica: r, call: call})
	case def.Reliable:
		actor := r.actor()
		if actor != r {
			call.part = r.id
		}
		actor.calls = append(actor.calls, heldCall{receivedCall: call, on: r})
	}
	return nil
}

// Jump implements [replayfile.Playback]. A replica that is in both frames stays, so the
// game keeps what it has built for it.
func (s *playback) Jump(to *replayfile.World) {
	w := &s.client.world
	if !s.welcomed {
		s.client.notifier.note(note{kind: EventConnect})
	}
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(w.byID))) {
		if r := w.byID[id]; r != nil {
			r.calls = nil
			if to.Objects[id] == nil {
				s.remove(r, wire.Relevancy)
			}
		}
	}
	to.VisitAsEvents(func(e replayfile.Event) { s.Apply(to, e) })
	w.frame, s.client.drawnCalls = float64(to.Frame), nil
	w.restartTracks()
}

// EndFrame implements [replayfile.Playback].
func (s *playback) EndFrame(w *replayfile.World) {
	if !s.welcomed {
		s.welcomed = true
		s.completeFirstView()
	}
	s.newest, s.clock = w.Frame, wire.GameClock{TickRate: w.TickRate, Frame: w.Frame, Time: w.Time}
	s.SetClock(float64(w.Frame))
	s.client.dispatch()
	for _, class := range s.classes {
		if class.Bridge != nil {
			class.Reset()
		}
	}
}
