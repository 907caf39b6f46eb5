package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/internal/savefile"
)

type saveCommand struct {
	Info saveInfoCommand `cmd:"" help:"Check a save, and say what it holds."`
	Dump saveDumpCommand `cmd:"" help:"Print all that a save holds, as JSON."`
}

func (saveCommand) Help() string {
	return `A save carries its types, so these need no game code.

Example:

  repgraph demo --save arena.save && repgraph save info arena.save`
}

// saveSource is the arguments of a command that reads a save.
type saveSource struct {
	File     string `arg:"" help:"The save."`
	MaxBytes uint64 `placeholder:"N" help:"The size of the largest save to read. By default 1 GiB."`
}

func (s saveSource) read() (*savefile.File, error) {
	return savefile.ReadFile(s.File, int64(min(cmp.Or(s.MaxBytes, savefile.DefaultMaxBytes), 1<<62)))
}

type saveInfoCommand struct{ saveSource }

func (saveInfoCommand) Help() string {
	return `Every value is read. A damaged file is exit status 1, and the error names the place.

Example:

  repgraph save info arena.save`
}

type saveInfo struct {
	Format     int            `json:"format"`
	Bytes      int64          `json:"bytes"`
	Schema     string         `json:"schema"`
	Whole      bool           `json:"whole"`
	Frame      uint64         `json:"frame"`
	Seconds    float64        `json:"time_seconds"`
	Actors     int            `json:"actors"`
	Subobjects int            `json:"subobjects"`
	Classes    map[string]int `json:"classes"` // how many objects each has
	Players    int            `json:"players"`
	Groups     int            `json:"groups"`
	Destroyed  int            `json:"destroyed_placed_actors"`
	Data       []string       `json:"data"`
}

func (c saveInfoCommand) Run(out *console) error {
	file, err := c.read()
	if err != nil {
		return err
	}
	world, err := file.ReadWorld(new(file.Budget()))
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	info := saveInfo{
		Format: savefile.Version, Bytes: file.Size, Schema: file.Schema, Whole: file.Whole, Frame: file.Frame, Seconds: file.Time.Seconds(),
		Classes: map[string]int{}, Players: len(world.Players), Groups: len(world.Groups), Destroyed: len(world.Tombstones), Data: []string{},
	}
	info.Actors, info.Subobjects = file.Totals()
	for i, class := range file.Classes {
		if file.Counts[i] > 0 {
			info.Classes[class.Name] = file.Counts[i]
		}
	}
	for _, datum := range file.Data {
		info.Data = append(info.Data, datum.Name)
	}
	out.result(info, info.print)
	return nil
}

// print quotes the names, as the file may come from anywhere.
func (info saveInfo) print(w io.Writer) {
	extent := "a part of a world"
	if info.Whole {
		extent = "a whole world"
	}
	var classes, data []string
	for _, name := range slices.Sorted(maps.Keys(info.Classes)) {
		classes = append(classes, fmt.Sprintf("%d %q", info.Classes[name], name))
	}
	for _, name := range info.Data {
		data = append(data, fmt.Sprintf("%q", name))
	}
	fmt.Fprintf(w, "Schema   %q\n", info.Schema)
	fmt.Fprintf(w, "File     format %d, %d bytes, %s\n", info.Format, info.Bytes, extent)
	fmt.Fprintf(w, "Taken    in frame %d, %.1f s into the game\n", info.Frame, info.Seconds)
	fmt.Fprintf(w, "World    %d actors, %d subobjects, %d destroyed placed actors, %d players, %d groups\n",
		info.Actors, info.Subobjects, info.Destroyed, info.Players, info.Groups)
	fmt.Fprintf(w, "Classes  %s\n", cmp.Or(strings.Join(classes, ", "), "none"))
	fmt.Fprintf(w, "Data     %s\n", cmp.Or(strings.Join(data, ", "), "none"))
}

type saveDumpCommand struct{ saveSource }

func (saveDumpCommand) Help() string {
	return `The output is one JSON object. Each of its "objects" has a line, with its "id", "class" and "state". It shows the fields that no client sees.

Example:

  repgraph save dump arena.save`
}

func (c saveDumpCommand) Run(out *console) error {
	file, err := c.read()
	if err != nil {
		return err
	}
	if !out.json {
		return file.Dump(out.stdout)
	}
	var dump bytes.Buffer
	err = file.Dump(&dump)
	out.result(json.RawMessage(dump.Bytes()), nil)
	return err
}
