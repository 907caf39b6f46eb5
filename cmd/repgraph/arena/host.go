package arena

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// A Host steps a [Game], measures its frames, and keeps it to its policy file.
type Host struct {
	*Game
	config Config

	figures          Figures
	times            [1 << 14]time.Duration // of the latest frames
	connectionFrames int
	bytes            uint64

	watching     sync.WaitGroup
	stopWatching context.CancelFunc
}

// Figures are what a [Host] has measured. Frames, times and bytes are those of play, and leave out the settling.
type Figures struct {
	Actors int `json:"actors"`
	Frames int `json:"frames"`
	// These cover the server's side of a frame, with the game's own code.
	FrameP50 float64 `json:"frame_ms_p50"`
	FrameP99 float64 `json:"frame_ms_p99"`
	Bytes    float64 `json:"bytes_per_connection_frame"`
	Reloads  int     `json:"policy_reloads"`
	// These count those that have come from other game servers.
	ArrivedActors, ArrivedPlayers int `json:"-"`
	// These count the actors of the save that the game began from, and of one that [Arena.Save] has made.
	RestoredActors int `json:"restored_actors,omitempty"`
	SavedActors    int `json:"saved_actors,omitempty"`
}

// NewHost starts a game, which is empty if servers are to share it. The caller must close it.
func NewHost(config Config) (h *Host, err error) {
	var rules *policy.Policy
	if config.PolicyFile != "" {
		rules, err = policy.Load(config.PolicyFile)
		if err != nil {
			return nil, err
		}
	}
	h = &Host{config: config, stopWatching: func() {}}
	h.Game, err = newEmptyGame(rules, config.Seed, config.quiet())
	if err != nil {
		return nil, err
	}
	switch {
	case config.Servers > 0:
		h.server.OnArrive(h.arrive)
	case config.LoadFile == "":
		h.Populate()
	default:
		if err := h.restore(config.LoadFile); err != nil {
			return nil, err
		}
	}
	if config.PolicyFile != "" {
		h.watchPolicy()
	}
	return h, nil
}

func (h *Host) arrive(arrival replication.Handover) {
	if !arrival.Restored {
		h.figures.ArrivedActors += len(arrival.Actors)
		h.figures.ArrivedPlayers += len(arrival.Conns)
		return
	}
	for _, actor := range arrival.Actors {
		if c, ok := h.schema.creatures.Of(actor); ok {
			c.Edit().rolledBack = true
		}
	}
}

func (h *Host) watchPolicy() {
	var ctx context.Context
	ctx, h.stopWatching = context.WithCancel(context.Background())
	log, first := h.config.Logger, true
	apply := func(rules *policy.Policy, err error) {
		if err == nil {
			err = h.SetPolicy(rules)
		}
		if err != nil {
			h.server.Tools(introspect.Key{}).RefusePolicy(err)
			log.Warn().Err(err).Msg("the old policy goes on")
		} else if !first { // a watch begins by reporting the file as it is
			h.figures.Reloads++
			log.Info().Str("file", h.config.PolicyFile).Msg("policy reloaded")
		}
		first = false
	}
	h.watching.Go(func() {
		err := policy.Watch(ctx, h.config.PolicyFile, func(rules *policy.Policy, err error) {
			h.server.Do(func() { apply(rules, err) })
		})
		if err != nil {
			log.Warn().Err(err).Msg("the policy will not be reloaded")
		}
	})
}

// Step plays a frame that begins now.
func (h *Host) Step(now time.Time, transports ...netcore.Transport) {
	h.server.Receive(now, transports...)
	h.Tick()
	h.server.Send(now, transports...)
	if h.stopped {
		return
	}
	stats := h.server.Stats()
	h.times[h.figures.Frames%len(h.times)] = time.Since(now)
	h.figures.Frames++
	h.connectionFrames += stats.Connections
	h.bytes = stats.BytesSent
}

// Figures returns those so far.
func (h *Host) Figures() Figures {
	f := h.figures
	f.Actors, f.Bytes = h.server.Stats().Objects, float64(h.bytes)/float64(max(h.connectionFrames, 1))
	if times := slices.Sorted(slices.Values(h.times[:min(f.Frames, len(h.times))])); len(times) > 0 {
		f.FrameP50 = times[len(times)/2].Seconds() * 1000
		f.FrameP99 = times[len(times)*99/100].Seconds() * 1000
	}
	return f
}

// Add adds those of another of the world's servers. The times are then the slowest's.
func (f *Figures) Add(o Figures) {
	f.Actors, f.ArrivedActors, f.ArrivedPlayers = f.Actors+o.Actors, f.ArrivedActors+o.ArrivedActors, f.ArrivedPlayers+o.ArrivedPlayers
	f.Frames, f.Reloads = max(f.Frames, o.Frames), max(f.Reloads, o.Reloads)
	f.FrameP50, f.FrameP99 = max(f.FrameP50, o.FrameP50), max(f.FrameP99, o.FrameP99)
}

// Close closes the server, and stops watching the policy file.
func (h *Host) Close() {
	h.stopWatching()
	h.watching.Wait()
	h.server.Close()
}
