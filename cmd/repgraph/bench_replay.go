package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/tuning"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/policy"
)

// benchReplay is the flags of bench that are for a captured match.
type benchReplay struct {
	Replay        string `placeholder:"FILE" help:"Play a captured match in place of a workload: under its own policy, or under each --policy."`
	Report        string `placeholder:"FILE" help:"With --replay, write the figures as a page of HTML with plots, replacing this file."`
	NoSuggestions bool   `help:"With --replay, do not play the match again to look for savings."`
}

func isGiven(line *kong.Context, flag string) bool {
	return slices.ContainsFunc(line.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag })
}

func (c *benchCommand) validateReplay(line *kong.Context) error {
	if c.Match.Replay == "" {
		if c.Match.Report != "" || c.Match.NoSuggestions {
			return errors.New("--report and --no-suggestions are for --replay")
		}
		return nil
	}
	for _, flag := range []string{"workload", "loss", "pawn-class", "mover-class", "still-class", "scale", "connections", "far-actors"} {
		if isGiven(line, flag) {
			return fmt.Errorf("--%s is for a workload, and --replay plays a match as it was", flag)
		}
	}
	for _, output := range []string{c.Match.Report, c.CPUProfile} {
		if slices.ContainsFunc(append([]string{c.Match.Replay}, c.Policy...), func(input string) bool { return isSameFile(input, output) }) {
			return fmt.Errorf("%s is to be read, and would be replaced; name another file", output)
		}
	}
	return nil
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (c *benchCommand) playReplay(ctx context.Context, line *kong.Context, out *console) (err error) {
	config := tuning.Config{File: c.Match.Replay, Workers: c.Workers, Suggest: !c.Match.NoSuggestions, Progress: out.messages(zerolog.InfoLevel)}
	if isGiven(line, "frames") {
		config.Frames = c.Frames
	}
	for _, file := range c.Policy {
		p, err := policy.Load(file, policy.WithOracle(func(string, facts.Handle, facts.Handle) bool { return true }))
		if err != nil {
			return tuning.ExplainRefusal(err)
		}
		name, text := p.Source()
		config.Policies = append(config.Policies, introspect.PolicyFile{Name: name, Text: text})
	}
	var profile, page bytes.Buffer
	if c.CPUProfile != "" {
		config.CPUProfile = &profile
	}
	var study *tuning.Study
	err = readReplay(c.Match.Replay, func(file *replayfile.Reader) (err error) {
		study, err = tuning.Run(ctx, file, config)
		return err
	})
	if err != nil {
		return err
	}
	var object any = struct {
		tuning.Result
		Capture tuning.Capture `json:"capture"`
	}{study.Results[0], study.Capture}
	if len(study.Results) > 1 {
		object = map[string]any{"results": study.Results, "capture": study.Capture}
	}
	out.result(object, study.Print)
	if c.Match.Report != "" {
		if err = study.WriteReport(&page); err == nil {
			err = os.WriteFile(c.Match.Report, page.Bytes(), 0o666)
		}
	}
	if c.CPUProfile != "" {
		err = errors.Join(err, os.WriteFile(c.CPUProfile, profile.Bytes(), 0o666))
	}
	return err
}
