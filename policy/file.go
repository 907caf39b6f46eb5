package policy

import (
	"cmp"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy/internal/document"
	"github.com/repgraph/repgraph/spatial"
)

const (
	formatVersion   = 1
	defaultTickRate = 30
	maxNodes        = 256
	maxClasses      = 16_384
)

// The sections of a file. Their tags drive both the decoder and the JSON Schema.
type (
	fileSection struct {
		Schema     string            `policy:"$schema" doc:"Where editors find the JSON Schema. It is otherwise ignored."`
		Version    int               `policy:",min=1" doc:"The version of the format, which is 1."`
		TickRate   int               `policy:",min=1,max=1000,unit=Hz" doc:"Frames a second. Default 30."`
		Up         string            `policy:",oneof=z|y" doc:"The axis that is height. Default z."`
		Connection connectionSection `doc:"The limits of each connection."`
		Weights    weightsSection    `doc:"The terms of a priority, which orders what is sent when not all fits."`
		Groups     []string          `doc:"Groups to make, such as teams. The game fills them, and may add more."`
		Defaults   *document.Value   `policy:",ref=defaults" doc:"The settings of every class that does not set its own."`
		Nodes      *document.Value   `policy:",ref=nodes" doc:"The nodes, by name. Each decides who gets the actors routed to it."`
		Classes    *document.Value   `policy:",ref=classes" doc:"The classes, by name."`
	}

	connectionSection struct {
		Bandwidth     int `policy:",min=1,max=2e9,unit=B/s,or=unlimited" doc:"Bytes a second. Default 100kB/s."`
		BurstFrames   int `policy:",min=1,max=1000,unit=frames" doc:"Frames of unused bandwidth that can be saved up. Default 4."`
		MaxChannels   int `policy:",min=1,max=2e9,or=unlimited" doc:"Actors held at once; the rest wait, by priority. Default 1048576."`
		JoinsPerFrame int `policy:",min=1,max=2e9,or=unlimited" doc:"New connections admitted in one frame. Default 16."`
		PacketSize    int `policy:",min=256,max=1200,unit=B" doc:"The most bytes in a packet on the wire. Default 1200."`
		ReliableQueue int `policy:",min=1000,max=2e9,unit=B" doc:"Bytes of reliable messages that may await acks before the connection is dropped. Default 4MiB."`
	}

	weightsSection struct {
		Distance float64 `policy:",min=0,max=1e6" doc:"Added for an actor at its cull distance, and less when nearer. Default 1."`
		Wait     float64 `policy:",above=0,max=1e6" doc:"Taken off for each frame waited. Default 0.05."`
		Forced   float64 `policy:",min=0,max=1e6" doc:"Taken off for a forced update. Default 4."`
		Dormant  float64 `policy:",min=0,max=1e6" doc:"Taken off for an actor that sleeps once this is sent. Default 1."`
	}
)

// A reader fills a Policy from a file, and goes on past errors to find the rest.
type reader struct {
	*Policy
	registry  *registry
	errors    document.Report
	nodeNames names
}

func (r *reader) readFile(root *document.Value) {
	w := graph.DefaultWeights()
	file := fileSection{TickRate: defaultTickRate, Weights: weightsSection{w.Distance, w.Wait, w.Forced, w.Dormant}}
	d := document.Decoder{Report: &r.errors}
	d.Decode(root, &file)
	if file.Version > formatVersion {
		r.errors = document.Report{} // the other errors may be right in that version
		d.Addf(root.At("version"), "version is %d, but this repgraph reads only version %d; set that, or upgrade", file.Version, formatVersion)
		return
	}
	w.Distance, w.Wait, w.Forced, w.Dormant = file.Weights.Distance, file.Weights.Wait, file.Weights.Forced, file.Weights.Dormant
	r.config = graph.Config{
		TickRate:      file.TickRate,
		Bandwidth:     file.Connection.Bandwidth,
		BurstFrames:   file.Connection.BurstFrames,
		MaxChannels:   file.Connection.MaxChannels,
		JoinsPerFrame: file.Connection.JoinsPerFrame,
		Weights:       &w,
	}
	if file.Up == "y" {
		r.config.Up = spatial.UpY
	}
	r.connection = Connection{PacketSize: file.Connection.PacketSize, ReliableQueue: file.Connection.ReliableQueue}
	r.source, r.groups = root, file.Groups
	r.readNodes(r.named(file.Nodes, "nodes", maxNodes))
	r.readDefaults(cmp.Or(file.Defaults, &document.Value{}))
	r.readClasses(r.named(file.Classes, "classes", maxClasses))
}

// named returns the entries of a section whose keys are the user's own names.
func (r *reader) named(section *document.Value, key string, most int) []document.Entry {
	switch {
	case section == nil, section.Kind == document.Null:
	case section.Kind != document.Mapping:
		r.errors.Add(section.Position, `%s is %v; write each on its own indented line, as "name: {key: value}"`, key, section)
	case len(section.Entries) > most:
		r.errors.Add(section.Entries[most].Position, "there are %d %s; use at most %d", len(section.Entries), key, most)
	default:
		return section.Entries
	}
	return nil
}
