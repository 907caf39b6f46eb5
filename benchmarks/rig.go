package benchmarks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// realClients is how many of each wave of clients decode what they are sent.
const realClients = 8

// patience is how many frames clients get to join, or to catch up.
const patience = 20_000

// A rig is a server with a world and its clients.
type rig struct {
	scenario
	config     Config
	world      *workload.World
	game       game
	schema     *replication.Schema
	server     *replication.Server
	network    *network
	transports []netcore.Transport
	now        time.Time
	real       map[int]*replication.Client // by player
	conns      map[int]*replication.Conn
	trouble    error
}

func newRig(config Config) (*rig, error) {
	s, err := scenarioFor(config)
	if err != nil {
		return nil, err
	}
	r := &rig{
		scenario: s, config: config, world: workload.New(s.size), game: s.newGame(config),
		schema: replication.NewSchema(s.name), network: newNetwork(s),
		now: time.Unix(0, 1), real: map[int]*replication.Client{}, conns: map[int]*replication.Conn{},
	}
	r.transports = []netcore.Transport{r.network}
	rules, err := r.declare()
	if err != nil {
		return nil, err
	}
	r.server, err = replication.NewServer(r.schema, replication.ServerConfig{
		Policy: rules, Workers: config.Workers, MaxConnections: cap(r.network.wires),
	})
	if err != nil {
		return nil, err
	}
	r.network.hello, err = helloOf(r.schema)
	if err != nil {
		return nil, err
	}
	r.server.OnFault(r.note)
	r.server.OnLeave(func(_ *replication.Conn, why netcore.Reason) { r.note(fmt.Errorf("a client was dropped: %w", why)) })
	r.server.OnJoin(func(c *replication.Conn) {
		player, _ := strconv.Atoi(c.Peer().Identity) // the network wrote it
		r.conns[player] = c
		r.note(r.game.join(c, player))
	})
	if config.Prepare != nil {
		config.Prepare(r.server)
	}
	return r, errors.Join(r.game.populate(r.server, r.world), r.trouble)
}

// declare fills the schema, and returns the policy. A user's policy may have
// classes that the game lacks: they are declared too, and have no actors.
func (r *rig) declare() (*policy.Policy, error) {
	declared := r.game.declare(r.schema)
	if r.config.Policy == nil {
		return policy.Parse(r.name, []byte(r.policy))
	}
	g, err := r.config.Policy.Build()
	if err != nil {
		return nil, err
	}
	for name := range g.Classes() {
		if !slices.Contains(declared, name) {
			replication.NewClass[pose](r.schema, name)
		}
	}
	return r.config.Policy, nil
}

func (r *rig) note(err error) { r.trouble = cmp.Or(r.trouble, err) }

// dial adds a wave of clients.
func (r *rig) dial(n int) error {
	for i := range n {
		var client *replication.Client
		if i%max(n/realClients, 1) == 0 {
			var err error
			client, err = replication.NewClient(r.schema, replication.ClientConfig{})
			if err != nil {
				return err
			}
			player := len(r.network.wires)
			r.real[player] = client
			if game, ok := r.game.(watchedGame); ok {
				r.note(game.watch(player, client))
			}
		}
		r.network.dial(client)
	}
	return nil
}

// frame runs one frame. The server's part of it is passed to timed, to be run.
func (r *rig) frame(moving bool, timed func(func())) {
	r.now = r.now.Add(time.Second / time.Duration(r.server.TickRate()))
	if moving {
		r.game.step(r.world)
	}
	timed(func() {
		r.server.Receive(r.now, r.transports...)
		if moving {
			r.game.play(r.world)
		}
		r.server.Send(r.now, r.transports...)
	})
	r.network.exchange(r.now)
}

func untimed(f func()) { f() }

// join runs frames until every client has its first view, and returns how many.
func (r *rig) join(ctx context.Context, timed func(func())) (int, error) {
	for frames := range patience {
		if err := cmp.Or(r.trouble, ctx.Err()); err != nil {
			return 0, err
		}
		if !slices.ContainsFunc(r.network.peers, func(p peer) bool { return !p.complete() }) {
			return frames, nil
		}
		r.frame(!r.lobby, timed)
	}
	return 0, fmt.Errorf("some clients had no first view after %d frames", patience)
}

// warmUp joins the clients, and runs until the frames are steady.
func (r *rig) warmUp(ctx context.Context) error {
	const steadyAfter = 60
	runtime.GC() // as a game would after loading its level
	if err := r.dial(r.size.Conns); err != nil {
		return err
	}
	if _, err := r.join(ctx, untimed); err != nil {
		return err
	}
	for i := 0; i < steadyAfter && ctx.Err() == nil; i++ {
		r.frame(true, untimed)
	}
	return ctx.Err()
}

// prompt reports whether clients should match the world after every frame.
func (r *rig) prompt() bool { return !r.paced && r.loss == 0 && r.config.Policy == nil }

// check compares each real client with the world.
func (r *rig) check() error {
	for _, player := range slices.Sorted(maps.Keys(r.real)) {
		statuses := maps.Collect(r.server.Graph().Held(r.conns[player].InGraph()))
		if err := r.game.check(r.world, checkedClient{player, r.real[player], statuses, r.config.Policy == nil}); err != nil {
			return err
		}
	}
	return r.trouble
}

// verify checks the clients now or, if they may lag, once the world has stopped.
func (r *rig) verify(ctx context.Context) error {
	const framesPerTry = 30
	err := r.check()
	for frames := 0; err != nil && !r.prompt() && frames < patience && r.trouble == nil && ctx.Err() == nil; frames += framesPerTry {
		for range framesPerTry {
			r.frame(false, untimed)
		}
		err = r.check()
	}
	if err != nil {
		return fmt.Errorf("a client does not match the world: %w", err)
	}
	return nil
}
