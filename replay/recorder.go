package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/replication"
)

// Config sets up a [Recorder]. The zero value is a good one.
type Config struct {
	_ [0]func()

	// Follow is the player whose view is recorded, until it leaves. Nil means
	// every actor, as a connection that owns none and is in no group sees it.
	Follow *replication.Conn
	// Capture adds all that it takes to play the match again under another policy, with
	// "repgraph bench --replay": viewers, owners, groups, vetoes, predicates' answers and
	// every field. The file then holds every player's secrets, so give it to none of them.
	Capture bool
	// CheckpointFrames is the fewest frames between two checkpoints. Fewer make
	// seeks quicker and the file larger. Zero means 300.
	CheckpointFrames int
	// MaxQueue is how many bytes may wait to be written before the recording is
	// given up. Zero means 64 MiB.
	MaxQueue int
}

// A Recorder writes a replay. Its methods belong to the goroutine that steps the
// server.
type Recorder struct {
	out     io.Writer
	config  Config
	writer  *replayfile.Writer
	stop    func()
	stopped bool
	capture capture
	data    map[layout.ID][]byte // for this frame; the frame's own is under zero
}

// Record starts a replay at the frame being built. Another goroutine writes to
// out until [Recorder.Close] returns, so no frame ever waits for it. If out fails
// or falls too far behind, the recording ends, [replication.Server.OnFault] is
// told, and the game goes on.
func Record(server *replication.Server, out io.Writer, config Config) (r *Recorder, err error) {
	if config.CheckpointFrames < 0 || config.MaxQueue < 0 {
		return nil, errors.New("replay: a count in Config is negative; use zero for its default")
	}
	player, err := handleOf(server, config.Follow)
	if err != nil {
		return nil, err
	}
	r = &Recorder{out: out, config: config, data: map[layout.ID][]byte{}}
	if config.Capture {
		if err := r.capture.start(server); err != nil {
			return nil, err
		}
	}
	r.stop, err = server.Tools(introspect.Key{}).Record((*serverRecorder)(r), player)
	if err != nil {
		r.capture.end()
		return nil, fmt.Errorf("replay: %w", err)
	}
	return r, nil
}

// handleOf returns a player's connection in the graph, or for nil the zero one.
func handleOf(server *replication.Server, player *replication.Conn) (graph.Conn, error) {
	if player == nil {
		return graph.Conn{}, nil
	}
	if server.ConnOf(player.InGraph()) != player {
		return graph.Conn{}, errors.New("replay: the connection to follow has left, or is another server's")
	}
	return player.InGraph(), nil
}

// SetFrameData stores a copy of the game's own bytes with this frame, for
// [Player.FrameData].
func (r *Recorder) SetFrameData(data []byte) { r.set(0, data) }

// SetActorData stores a copy of the game's own bytes with an actor or a
// subobject, for [Player.ActorData]. They last until they are set again or it
// leaves, and are dropped if it is not in the replay at the end of this frame.
func (r *Recorder) SetActorData(actor replication.AnyActor, data []byte) {
	if actor.Alive() {
		r.set(actor.ID(), data)
	}
}

func (r *Recorder) set(id layout.ID, data []byte) {
	if !r.stopped {
		r.data[id] = bytes.Clone(data)
	}
}

// Close ends the replay with the last frame that was sent, and returns once all
// is written, or with the error that ended it early. It does not close the writer.
func (r *Recorder) Close() error {
	r.stop()
	return stopped(r.writer.Close())
}

func stopped(err error) error {
	if err != nil {
		return fmt.Errorf("replay: the recording has stopped: %w", err)
	}
	return nil
}

// A serverRecorder is a recorder as its server sees it.
type serverRecorder Recorder

func (s *serverRecorder) Start(description []byte) (err error) {
	s.writer, err = replayfile.NewWriter(s.out, description, cmp.Or(s.config.CheckpointFrames, 300), cmp.Or(s.config.MaxQueue, 64<<20))
	return err
}

func (s *serverRecorder) Write(f *replayfile.Frame, clock replayfile.Clock, has func(layout.ID) bool) error {
	for _, id := range slices.Sorted(maps.Keys(s.data)) {
		if id == 0 || has(id) {
			f.Data(id, s.data[id])
		}
	}
	clear(s.data)
	s.capture.addTo(f)
	return stopped(s.writer.Write(f, clock))
}

func (s *serverRecorder) Backfill(f *replayfile.Frame, last bool) { s.writer.Backfill(f, last) }

func (s *serverRecorder) Stop() {
	s.stopped = true
	s.capture.end()
	s.writer.Finish()
}
