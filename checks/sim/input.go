package sim

import (
	"reflect"
	"slices"
	"time"

	"github.com/repgraph/repgraph/replication"
)

// A stroke is an input. The one for a frame is always the same, and tells of that frame.
type stroke struct {
	Session uint16
	Frame   uint64
	Blob    []byte
}

// strokes is the oracle's record of one session's inputs.
type strokes struct {
	drawn map[uint64]time.Duration // by the frame of each that the client has made
	made  uint64                   // the last such frame
	taken uint64                   // that of the newest that the server has been given
	// timely is the last frame that was given its own.
	timely uint64
}

func strokeFor(s *session, frame uint64) stroke {
	size := []int{0, 0, 1, 9, replication.MaxInputSize - 16}[(frame/8+uint64(s.index))%5]
	return stroke{uint16(s.index), frame, slices.Repeat([]byte{byte(frame)}, size)}
}

func (p *player) makeInput() stroke {
	s := p.session
	last, _ := p.client.InputClock()
	frame := last + 1
	if frame <= s.inputs.made {
		p.fail(inputs, "%v is asked for frame %d after frame %d", s, frame, s.inputs.made)
	}
	if s.inputs.drawn == nil {
		s.inputs.drawn = map[uint64]time.Duration{}
	}
	s.inputs.made, s.inputs.drawn[frame] = frame, p.client.DrawnTime()
	return strokeFor(s, frame)
}

// checkInput checks the one that the game is given for a session in this frame.
func (r *run) checkInput(s *session) {
	in, record := r.strokes.Of(s.conn), &s.inputs
	got := in.Value
	drawn, made := record.drawn[got.Frame]
	switch want := strokeFor(s, got.Frame); {
	case in.Frame != r.frame || in.Missing != (got.Frame != r.frame) || got.Frame > r.frame || in.Drawn > r.server.Time():
		r.fail(inputs, "%v is given %+v", s, in)
	case got.Frame == 0:
		return
	case !made || got.Session != want.Session || !slices.Equal(got.Blob, want.Blob):
		r.fail(inputs, "%v is given %+v, which it never made", s, got)
	case got.Frame < record.taken:
		r.fail(inputs, "%v is given the input for frame %d after that for frame %d", s, got.Frame, record.taken)
	case in.Missing && !r.has(Swaps) && 4*(r.frame-got.Frame) > uint64(r.rules.tickRate):
		r.fail(inputs, "the input of %v for frame %d still stands in", s, got.Frame)
	case in.Missing:
		r.reach("input stood in")
	case (in.Drawn - min(drawn, r.server.Time())).Abs() > time.Millisecond:
		r.fail(inputs, "%v drew %v as it made this frame's input, and the server has %v", s, drawn, in.Drawn)
	default:
		r.reach("input came in time")
		record.timely = r.frame
	}
	record.taken = got.Frame
}

// inputDivergence is for a session whose link has healed.
func (p *player) inputDivergence() *Violation {
	// Under low limits on packets, large inputs cannot all go.
	if s := p.session; p.samples && !p.has(Bursts) && s.inputs.timely != p.frame {
		return p.violation(inputs, "the inputs of %v never come in time", s)
	}
	return nil
}

// checkConfirmed checks that what a client is told to predict from is what the server had in that frame.
func (p *player) checkConfirmed() {
	r := p.pawnClass.PawnReplica(p.client)
	confirmed := r.Confirmed()
	if !confirmed.Exact {
		return
	}
	st := p.session.stay(p.objects[r.ID()].actor)
	at := len(st.views) - 1
	for at > st.at && st.views[at].from > confirmed.Frame {
		at--
	}
	// A change of who sees a field is no change of the field.
	seen := ^uint64(0)
	for _, v := range st.views[st.at : at+1] {
		seen &= v.objects[0].live
	}
	prints := p.pawns.committed(reflect.ValueOf(&confirmed.State).Elem())
	for f, print := range prints {
		if seen>>f&1 != 0 && !p.build.lacks(p.pawns, f) && print != st.views[at].objects[0].prints[f] {
			p.fail(inputs, "%v is confirmed for frame %d with a %s that it did not have then", st, confirmed.Frame, p.pawns.fields[f].name)
		}
	}
	p.reach("confirmed state checked")
}
