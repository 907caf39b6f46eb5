package tuning

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// A match is a capture, and the frames of it that are measured.
type match struct {
	introspect.Match
	file           *replayfile.Reader
	config         Config
	tickRate       int
	warmUp, frames int
	unplayable     bool // under its own policy
}

func openMatch(file *replayfile.Reader, config Config) (*match, error) {
	r, err := replication.NewRerun(introspect.Key{}, file, introspect.RerunConfig{})
	_, refused := errors.AsType[policy.Problems](err)
	if err != nil && !refused {
		return nil, err
	}
	m := &match{Match: r.Match(), file: file, config: config, tickRate: file.First.TickRate, unplayable: refused}
	m.frames = int(file.Last.Frame - file.First.Frame + 1)
	if m.Players > 0 { // they had their first views before the capture began
		const joinsPerFrame, seconds = 16, 2
		m.warmUp = min(m.Players/joinsPerFrame+seconds*m.tickRate, m.frames/2)
	}
	m.frames -= m.warmUp
	if config.Frames > 0 {
		m.frames = min(m.frames, config.Frames)
	}
	return m, nil
}

func (m *match) say(format string, args ...any) {
	if m.config.Progress != nil {
		fmt.Fprintf(m.config.Progress, format+"\n", args...)
	}
}

func (m *match) nameOf(p *introspect.PolicyFile) string {
	if p == nil {
		return "the match's own policy"
	}
	return p.Name
}

// momentOf returns the index of the moment that a measured frame is in.
func (m *match) momentOf(frame int) int {
	const mostMoments = 240
	return frame / max(m.tickRate/4, (m.frames-1)/mostMoments+1)
}

// A run is one playing of a match. Its counts are of the measured frames.
type run struct {
	*replication.Rerun
	firstFault error

	before, after replication.ServerStats
	live          Traffic
	connFrames    int
}

func (m *match) start(config introspect.RerunConfig) (*run, error) {
	rerun, err := replication.NewRerun(introspect.Key{}, m.file, config)
	if err != nil {
		return nil, ExplainRefusal(err)
	}
	r := &run{Rerun: rerun}
	r.Server().OnFault(func(err error) {
		if r.firstFault == nil {
			r.firstFault = err
		}
	})
	return r, nil
}

// ExplainRefusal adds what to do to the error of a policy that may name one of the game's own nodes.
func ExplainRefusal(err error) error {
	problems, _ := errors.AsType[policy.Problems](err)
	if slices.ContainsFunc(problems, func(p policy.Problem) bool { return strings.Contains(p.Message, "type") }) {
		return fmt.Errorf("%w\na node of the game's own cannot be played without its code; give --policy a copy that has a built-in node in its place", err)
	}
	return err
}

// play has serve call [replication.Rerun.Serve] for each frame. Those of the warm-up have negative numbers.
func (m *match) play(ctx context.Context, r *run, serve func(frame int)) error {
	for frame := -m.warmUp; frame < m.frames; frame++ {
		if err := errors.Join(r.Prepare(), ctx.Err()); err != nil {
			return err
		}
		serve(frame)
		if r.after = r.Server().Stats(); frame < 0 {
			r.before = r.after
			continue
		}
		r.connFrames += r.after.Connections
		r.live.Bytes += r.Match().Bytes
		r.live.Enters += r.Match().Enters
	}
	return nil
}
