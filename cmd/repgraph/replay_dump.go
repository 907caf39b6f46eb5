package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/replayfile"
)

type replayDumpCommand struct {
	File string `arg:"" help:"The replay."`
	From uint64 `placeholder:"FRAME" help:"Start with the whole world as of this frame."`
	To   uint64 `placeholder:"FRAME" help:"Stop after this frame."`
}

func (replayDumpCommand) Help() string {
	return `Each line is an object with "frame" and "event": enter, change, teleport, stale, leave, call or data. The last is "end".

Example:

  repgraph replay dump --from 90 --to 120 arena.replay`
}

func (c replayDumpCommand) Validate() error {
	if c.To != 0 && c.To < c.From {
		return fmt.Errorf("--to %d is before --from %d", c.To, c.From)
	}
	return nil
}

type dumpLine struct {
	Frame    uint64         `json:"frame"`
	Event    string         `json:"event"`
	ID       layout.ID      `json:"id,omitempty"`
	Class    string         `json:"class,omitempty"`
	Parent   layout.ID      `json:"parent,omitempty"`
	Carrier  layout.ID      `json:"carrier,omitempty"`
	Owned    bool           `json:"owned,omitempty"`
	Fields   map[string]any `json:"fields,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	Call     string         `json:"call,omitempty"`
	Args     map[string]any `json:"args,omitempty"`
	Data     []byte         `json:"data,omitempty"`
	CutShort bool           `json:"cut_short,omitempty"`
}

func (c replayDumpCommand) Run(ctx context.Context, out *console) error {
	if out.json {
		return errors.New("a dump is JSON already, with an object on each line; leave out --json")
	}
	return readReplay(c.File, func(r *replayfile.Reader) (err error) {
		if c.From > r.Last.Frame || c.To != 0 && c.To < r.First.Frame {
			return fmt.Errorf("its frames are %d to %d; ask for some of those", r.First.Frame, r.Last.Frame)
		}
		buffered := bufio.NewWriter(out.stdout)
		encoder := json.NewEncoder(buffered)
		write := func(e replayfile.Event) {
			if err == nil {
				err = encoder.Encode(lineOf(r.World, e))
			}
		}
		if c.From > r.First.Frame {
			err = r.Seek(c.From)
			r.World.VisitAsEvents(write)
		}
		for err == nil && !r.AtEnd() && (c.To == 0 || r.World.Frame < c.To) {
			readErr := r.Next(write)
			err = errors.Join(err, readErr, ctx.Err())
		}
		if cut := r.Cut && r.AtEnd(); err == nil {
			err = encoder.Encode(dumpLine{Frame: r.World.Frame, Event: "end", CutShort: cut})
			if cut {
				fmt.Fprintln(out.messages(zerolog.WarnLevel), cutShort(r.Last.Frame))
			}
		}
		return errors.Join(err, buffered.Flush())
	})
}

func lineOf(w *replayfile.World, e replayfile.Event) dumpLine {
	line, o := dumpLine{Frame: w.Frame}, e.Object
	if o != nil {
		line.ID, line.Class = o.ID, w.Schema.Classes[o.Class].Name
	}
	switch e.Kind {
	case replayfile.Open, replayfile.Update:
		line.Event, line.Fields = "change", w.Schema.Classes[o.Class].Shape.Values(&o.State, e.Fields, w)
		line.Carrier = o.Carrier
		line.Owned = e.Kind == replayfile.Open && o.Owned
		if e.Entered {
			line.Event, line.Parent = "enter", o.Parent
		}
	case replayfile.Teleport:
		line.Event = "teleport"
	case replayfile.Keep:
		line.Event = "stale"
	case replayfile.Leave:
		line.Event, line.Reason = "leave", e.Reason.String()
	case replayfile.Call:
		line.Event, line.Call, line.Args = "call", w.Schema.Calls[e.Call].Name, e.Args
	case replayfile.Data:
		line.Event, line.Data = "data", w.Data
		if o != nil {
			line.Data = o.Data
		}
	}
	return line
}
