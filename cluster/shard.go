package cluster

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/cluster/internal/natskv"
	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// ShareConfig describes a world of several game servers. Each must be given the same Bounds and CellSize.
type ShareConfig struct {
	_ [0]func()

	// Bounds is the ground that is divided into cells. The cells at its edge also have all that lies beyond.
	Bounds spatial.Box
	// CellSize is the side of a cell. Zero means a sixteenth of the ground's longer side.
	CellSize float64
	// Populate fills a new world. It runs on one server, in its first frame, and never for a world that has checkpoints.
	Populate func()

	// GhostRange is how far beyond its cells a server has its neighbours' actors. Zero means the median of
	// the classes' cull distances.
	GhostRange float64
	// Checkpoint is the time between two, and so about the most that a crash undoes. Zero means 3 s.
	Checkpoint time.Duration
	// Lease is how long a server may be silent before the others take it for dead. Zero means 2 s.
	Lease time.Duration
}

func (config ShareConfig) forShard(up spatial.Up) (introspect.ShardConfig, error) {
	const shortest = 100 * time.Millisecond
	west, south := up.Ground(config.Bounds.Min)
	east, north := up.Ground(config.Bounds.Max)
	grid, err := cellmap.NewGrid(west, south, east, north, cmp.Or(config.CellSize, max(east-west, north-south)/16))
	switch {
	case !(config.GhostRange >= 0 && config.GhostRange <= spatial.MaxCoordinate):
		err = fmt.Errorf("GhostRange is %g; use from 0 to %g", config.GhostRange, spatial.MaxCoordinate)
	case cmp.Or(config.Checkpoint, shortest) < shortest || cmp.Or(config.Lease, time.Second) < time.Second:
		err = fmt.Errorf("its Checkpoint is %v and its Lease is %v; use zero, or at least %v and 1s", config.Checkpoint, config.Lease, shortest)
	}
	return introspect.ShardConfig{
		Grid: grid, Populate: config.Populate, GhostRange: config.GhostRange, Checkpoint: config.Checkpoint, Lease: config.Lease,
		Clock: time.Now, Background: func(f func()) { go f() },
	}, err
}

// A Shard is a game server's part in a world of several. [replication.Server.Run] needs none of its methods.
// They are for a loop of your own, and belong on its goroutine.
type Shard struct{ core introspect.Shard }

// Share is [Cluster.Serve] for one of several game servers, each of which has some of the world's cells. It
// returns once the server has joined them, or ctx ends. Call it last, with no actor spawned, and then run
// the server at once: one that takes longer than its lease is taken for dead.
func (c *Cluster) Share(ctx context.Context, server *replication.Server, config ShareConfig) (*Shard, error) {
	shardConfig, err := config.forShard(server.Graph().Up())
	if err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	shard := new(Shard)
	m, err := c.join(RoleServer, func(r *report) {
		describeServer(server, r)
		describeShare(shard.core.Status(), r)
	})
	if err != nil {
		return nil, err
	}
	shardConfig.Name = c.name
	if err := shard.join(ctx, m, server, shardConfig); err != nil {
		m.close()
		return nil, fmt.Errorf("cluster: %w", err)
	}
	return shard, nil
}

func (s *Shard) join(ctx context.Context, m *member, server *replication.Server, config introspect.ShardConfig) error {
	const patience = 30 * time.Second // more than an election takes
	opening, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	store, err := natskv.Open(opening, m.conn, m.cluster.world)
	if err != nil {
		return err
	}
	config.Store, m.store = store, store
	if s.core, err = server.Tools(introspect.Key{}).ShareWorld(m.endpoint, config); err != nil {
		return err
	}
	frames := time.NewTicker(time.Second / time.Duration(server.TickRate()))
	defer frames.Stop()
	for {
		if ready, err := s.core.Prepare(time.Now()); ready || err != nil {
			return err
		}
		select {
		case <-frames.C:
		case <-ctx.Done():
			s.core.Stop()
			return fmt.Errorf("the server has yet to join its world: %w", ctx.Err())
		}
	}
}

// Drain has the server hand its cells, actors and players to the others, as it goes on playing.
func (s *Shard) Drain() { s.core.Drain() }

// Drained reports whether it has handed over all that it can. Then call [replication.Server.Close].
func (s *Shard) Drained() bool { return s.core.Status().Drained }

// NextFrame returns when the other servers begin their next frame, or zero if none has just said. Begin
// yours no later, or actors stand still for a frame as they cross.
func (s *Shard) NextFrame() time.Time { return s.core.NextDue() }

// Err returns why the server has had to stop, such as [replication.ErrFenced], or nil.
func (s *Shard) Err() error { return s.core.Err() }
