package tuning

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/replayfile"
)

// Config says what to try.
type Config struct {
	// File is the capture's name, for people.
	File string
	// Policies are compared. With none, it plays the match's own.
	Policies []introspect.PolicyFile
	// Workers is the server's. Zero means one for each processor.
	Workers int
	// Frames is the most that are measured. Zero means all.
	Frames int
	// Suggest has it look for savings in the last policy.
	Suggest bool
	// Progress gets a line for each time that the match is played.
	Progress io.Writer
	// CPUProfile, if set, gets a profile of the timed frames.
	CPUProfile io.Writer
}

// tolerance is by how much a capture may differ from the live match.
const tolerance = 0.05

// Run plays a capture under each policy.
func Run(ctx context.Context, file *replayfile.Reader, config Config) (*Study, error) {
	m, err := openMatch(file, config)
	if err != nil {
		return nil, err
	}
	policies := []*introspect.PolicyFile{nil}
	if len(config.Policies) > 0 {
		policies = nil
		for i := range config.Policies {
			policies = append(policies, &config.Policies[i])
		}
	}
	for _, p := range policies { // so that a mistake in the last does not wait for the others
		if _, err := m.start(introspect.RerunConfig{Policy: p}); err != nil {
			return nil, err
		}
	}
	study := &Study{Results: make([]Result, len(policies))}
	var own *measurement
	for i, p := range policies {
		measured, err := m.try(ctx, p, config.Suggest && i == len(policies)-1)
		if err != nil {
			return nil, err
		}
		study.Results[i] = measured.Result
		if m.isOwn(p, measured) {
			own = measured
		}
	}
	if study.Capture, err = m.check(ctx, own); err != nil {
		return nil, err
	}
	for i := range study.Results {
		study.Results[i].Verified = study.Capture.isFaithful()
	}
	return study, nil
}

// try takes nil for the match's own policy. Timing has a run to itself, since measuring is slow.
func (m *match) try(ctx context.Context, p *introspect.PolicyFile, suggest bool) (*measurement, error) {
	m.say("measuring %d frames under %s", m.frames, m.nameOf(p))
	measured, err := m.measure(ctx, introspect.RerunConfig{Policy: p}, true)
	if err != nil {
		return nil, err
	}
	measured.Caveats = measured.run.caveats(p != nil)
	m.say("timing them")
	if err := m.time(ctx, p, &measured.Result); err != nil || !suggest {
		return measured, err
	}
	return measured, m.suggest(ctx, p, measured)
}

func (m *match) isOwn(p *introspect.PolicyFile, measured *measurement) bool {
	return p == nil || string(p.Text) == string(m.Policy.Text) && measured.run.Match().Reloads == 0
}

// check compares the capture with the live match. It plays it under its own policy, unless that has been done.
func (m *match) check(ctx context.Context, own *measurement) (Capture, error) {
	c := Capture{
		File: m.config.File, Schema: m.file.Schema.Name, TickRate: m.tickRate,
		Seconds: float64(m.frames) / float64(m.tickRate), WarmUp: m.warmUp, Caveats: m.caveats(),
	}
	if m.Clustered || m.unplayable {
		return c, nil
	}
	if own == nil {
		m.say("checking the capture under the match's own policy")
		var err error
		if own, err = m.measure(ctx, introspect.RerunConfig{}, false); ctx.Err() != nil {
			return c, ctx.Err()
		} else if err != nil { // as for a later policy with one of the game's nodes
			c.Caveats = append(c.Caveats, fmt.Sprintf("The figures could not be checked against the live match: %q.", err))
			return c, nil
		}
	}
	c.Live, c.Played = &own.run.live, &Traffic{own.TotalBytes, own.Enters}
	if !c.isFaithful() {
		c.Caveats = append(c.Caveats, fmt.Sprintf("Under its own policy, the capture is over %.0f%% off the live match. Links that changed quickly can "+
			"cause that, and so can actors that the game gave to nodes by hand, which a capture lacks.", 100*tolerance))
	}
	return c, nil
}

func (c *Capture) isFaithful() bool {
	near := func(played, live uint64) bool {
		return math.Abs(float64(played)-float64(live)) <= tolerance*float64(live)
	}
	return c.Live != nil && near(c.Played.Bytes, c.Live.Bytes) && near(c.Played.Enters, c.Live.Enters)
}
