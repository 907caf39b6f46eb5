package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

type replayCommand struct {
	Info replayInfoCommand `cmd:"" help:"Check a replay, and say what it holds."`
	Dump replayDumpCommand `cmd:"" help:"Print a replay's events as JSON lines."`
}

func (replayCommand) Help() string {
	return `A replay carries its schema, so these need no game code.

Example:

  repgraph demo --record arena.replay && repgraph replay info arena.replay`
}

// record starts the demo's replay or capture, and returns the function that finishes it.
func (c demoCommand) record(server *replication.Server) (finish func() error, err error) {
	file, err := os.Create(cmp.Or(c.Record, c.Capture))
	if err != nil {
		return nil, err
	}
	recorder, err := replay.Record(server, file, replay.Config{Capture: c.Capture != ""})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error { return errors.Join(recorder.Close(), file.Close()) }, nil
}

// readReplay calls read with a replay, and names the file in any error.
func readReplay(path string, read func(*replayfile.Reader) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // opening a pipe could block for ever
		return fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := replayfile.NewReader(file)
	if err == nil {
		err = read(reader)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

type replayInfoCommand struct {
	File string `arg:"" help:"The replay."`
}

func (replayInfoCommand) Help() string {
	return `Every frame is read. A damaged file is exit status 1, and one that was cut short is not.

Example:

  repgraph replay info arena.replay`
}

type replayInfo struct {
	Format      int             `json:"format"`
	Bytes       int64           `json:"bytes"`
	Frames      uint64          `json:"frames"`
	FirstFrame  uint64          `json:"first_frame"`
	LastFrame   uint64          `json:"last_frame"`
	TickRate    int             `json:"tick_rate"`
	Seconds     float64         `json:"seconds"`
	Checkpoints int             `json:"checkpoints"`
	CutShort    bool            `json:"cut_short"`
	Capture     bool            `json:"capture"`
	Enters      map[string]int  `json:"enters"` // by class
	Calls       map[string]int  `json:"calls"`
	Schema      json.RawMessage `json:"schema"`
}

func (c replayInfoCommand) Run(ctx context.Context, out *console) error {
	return readReplay(c.File, func(r *replayfile.Reader) error {
		info := replayInfo{
			Format: r.Format, Bytes: r.Size, Frames: r.Last.Frame - r.First.Frame + 1, FirstFrame: r.First.Frame, LastFrame: r.Last.Frame,
			TickRate: r.First.TickRate, Seconds: (r.Last.Time - r.First.Time).Seconds(), Checkpoints: len(r.Checkpoints), CutShort: r.Cut,
			Capture: r.Captured, Enters: map[string]int{}, Calls: map[string]int{}, Schema: r.Schema.JSON,
		}
		for !r.AtEnd() {
			err := r.Next(func(e replayfile.Event) {
				if e.Entered {
					info.Enters[r.Schema.Classes[e.Object.Class].Name]++
				} else if e.Kind == replayfile.Call {
					info.Calls[r.Schema.Calls[e.Call].Name]++
				}
			})
			err = errors.Join(err, ctx.Err())
			if err != nil {
				return err
			}
		}
		out.result(info, func(w io.Writer) { info.print(w, r.Schema) })
		return nil
	})
}

// print quotes the names, as the file may come from anywhere.
func (info replayInfo) print(w io.Writer, schema *replayfile.Schema) {
	counts := func(types []replayfile.Type, byName map[string]int) string {
		var parts []string
		for _, t := range types {
			if byName[t.Name] > 0 {
				parts = append(parts, fmt.Sprintf("%d %q", byName[t.Name], t.Name))
			}
		}
		if parts == nil {
			return "none"
		}
		return strings.Join(parts, ", ")
	}
	fmt.Fprintf(w, "Schema   %q\n", schema.Name)
	fmt.Fprintf(w, "File     format %d, %d bytes, %d checkpoints\n", info.Format, info.Bytes, info.Checkpoints)
	fmt.Fprintf(w, "Frames   %d to %d: %.1f s at %d a second\n", info.FirstFrame, info.LastFrame, info.Seconds, info.TickRate)
	fmt.Fprintf(w, "Enters   %s\n", counts(schema.Classes, info.Enters))
	fmt.Fprintf(w, "Calls    %s\n", counts(schema.Calls, info.Calls))
	if info.Capture {
		fmt.Fprintln(w, `It is a capture, for "repgraph bench --replay", and holds every player's secrets.`)
	}
	if info.CutShort {
		fmt.Fprintln(w, cutShort(info.LastFrame))
	}
}

func cutShort(lastFrame uint64) string {
	return fmt.Sprintf("The recording was cut short. It plays to frame %d, its last whole one.", lastFrame)
}
