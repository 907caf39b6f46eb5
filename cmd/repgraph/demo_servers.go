package main

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cmd/repgraph/arena"
)

// A demoServer is a game server's process, as the demo knows it.
type demoServer struct {
	*process
	questions *gob.Encoder
	answers   *gob.Decoder
	last      demoAnswer
	// joinedBy is how many checkpoints it had taken once every bot was playing.
	joinedBy uint64
}

// ask keeps the last answer if there is no new one.
func (s *demoServer) ask(question demoQuestion) error {
	var answer demoAnswer
	if s.questions.Encode(question) != nil || s.answers.Decode(&answer) != nil {
		return fmt.Errorf("the game server %q has stopped", s.name)
	}
	s.last = answer
	return nil
}

func (d *demoCluster) startServers() error {
	flags := d.demo
	for i := range max(d.demo.Servers, 1) {
		name := "server"
		if d.demo.Servers > 0 {
			name = fmt.Sprint("server-", i+1)
		}
		p, err := startProcess(d.out, name, nil, "demo-server", "--name", name)
		if err != nil {
			return err
		}
		s := &demoServer{process: p, questions: gob.NewEncoder(p.input), answers: gob.NewDecoder(p.output)}
		d.processes, d.servers = append(d.processes, p), append(d.servers, s)
		if err := s.questions.Encode(flags); err != nil {
			return err
		}
		if flags.Inspect != "" { // the first has the address that was asked for
			flags.Inspect = "127.0.0.1:0"
		}
	}
	d.ask(demoQuestion{})
	return d.err
}

// living returns the servers that run, and have not said that they are fenced.
func (d *demoCluster) living() []*demoServer {
	return slices.DeleteFunc(slices.Clone(d.servers), func(s *demoServer) bool { return s.killed || s.paused || s.last.Fenced })
}

// ask asks the living, all at once. If one has no answer, the next step fails.
func (d *demoCluster) ask(question demoQuestion) {
	if d.err != nil {
		return
	}
	var asking sync.WaitGroup
	living := d.living()
	errs := make([]error, len(living))
	for i, s := range living {
		asking.Go(func() { errs[i] = s.ask(question) })
	}
	asking.Wait()
	if d.err = cmp.Or(errs...); len(d.living()) == 0 {
		d.err = errors.New("every game server has failed")
	}
	d.notePlayers()
	d.err = cmp.Or(d.err, d.wakeIfReplaced())
}

// notePlayers is for the first answers that have every bot on a server.
func (d *demoCluster) notePlayers() {
	players := 0
	for _, s := range d.living() {
		players += s.last.Shard.Lease.Players
	}
	if d.hasPlayers || players < d.demo.Bots {
		return
	}
	d.hasPlayers = true
	for _, s := range d.servers {
		s.joinedBy = s.last.Shard.Checkpoints
	}
}

// await asks until each living server's answer passes a test. Between two questions, it calls pass.
func (d *demoCluster) await(what string, test func(*demoServer) bool, pass func() error) error {
	const patience = time.Minute
	for end := time.Now().Add(patience); time.Now().Before(end); {
		if d.ask(demoQuestion{}); d.err != nil || !slices.ContainsFunc(d.living(), func(s *demoServer) bool { return !test(s) }) {
			return d.err
		}
		if err := pass(); err != nil {
			return err
		}
	}
	return fmt.Errorf("not every game server has %s after %v", what, patience)
}

// awaitCells returns once a shared world is spread over its servers. Handovers count from then on.
func (d *demoCluster) awaitCells(ctx context.Context) error {
	if d.demo.Servers == 0 {
		return nil
	}
	const quietFrames = 16 // in which actors that could not leave at once have been offered again
	lastEmpty := uint64(0)
	err := d.await("cells and actors", func(s *demoServer) bool {
		status := s.last.Shard
		if lastEmpty == 0 || status.Map.CellCount(status.ID) == 0 || status.Actors == 0 {
			lastEmpty = max(status.Lease.Frame, lastEmpty, 1)
		}
		return status.Lease.Frame > lastEmpty+quietFrames
	}, ctx.Err)
	d.before = d.Figures()
	return err
}

// failServer kills or pauses the one that has the most players.
func (d *demoCluster) failServer(ctx context.Context, a *arena.Arena) error {
	// A player that is in no checkpoint would have to join again. The next may have been begun before it came.
	isStored := func(s *demoServer) bool { return d.hasPlayers && s.last.Shard.Stored >= s.joinedBy+2 }
	if err := d.await("a checkpoint of its players", isStored, func() error { return a.Play(ctx, 100*time.Millisecond) }); err != nil {
		return err
	}
	living := d.living()
	if len(living) < 2 {
		return errors.New("only one game server is left, as this machine has held up the others for longer than their lease")
	}
	busiest := slices.MaxFunc(living, func(a, b *demoServer) int { return a.last.Shard.Lease.Players - b.last.Shard.Lease.Players })
	status, verb, fail := busiest.last.Shard, "Killing", busiest.kill
	if d.demo.Pause != "" {
		verb, fail = "Pausing", busiest.pause
	}
	fmt.Fprintf(d.out.messages(zerolog.InfoLevel), "%s %s, which has %d cells, %d actors and %d players\n",
		verb, busiest.name, status.Map.CellCount(status.ID), status.Actors, status.Lease.Players)
	a.BeginOutage()
	return fail()
}

// wakeIfReplaced lets a paused server go on once the others have its cells.
func (d *demoCluster) wakeIfReplaced() error {
	for _, s := range d.servers {
		if !s.paused || slices.ContainsFunc(d.living(), func(other *demoServer) bool { return other.last.Shard.Map.Member(s.last.Shard.ID) != nil }) {
			continue
		}
		fmt.Fprintf(d.out.messages(zerolog.InfoLevel), "Letting %s go on, as its cells have moved\n", s.name)
		return s.resume()
	}
	return nil
}

func (d *demoCluster) TickRate() int { return d.servers[0].last.TickRate }

func (d *demoCluster) Figures() (sum arena.Figures) {
	d.ask(demoQuestion{})
	sum.ArrivedActors, sum.ArrivedPlayers = -d.before.ArrivedActors, -d.before.ArrivedPlayers
	for _, s := range d.servers {
		figures := s.last.Figures
		if !slices.Contains(d.living(), s) {
			figures.Actors = 0
		}
		sum.Add(figures)
	}
	return sum
}

func (d *demoCluster) Stop() {
	d.ask(demoQuestion{}) // which wakes one that is still paused
	d.ask(demoQuestion{Stop: true})
}

// NewCheck has what a server that was paused still takes for its own, until that finds that it is fenced.
func (d *demoCluster) NewCheck() *arena.Check {
	d.ask(demoQuestion{Check: true})
	check := new(arena.Check) // which no bot matches
	for _, s := range d.living() {
		if s.last.Check != nil {
			check.Add(s.last.Check)
		}
	}
	return check
}
