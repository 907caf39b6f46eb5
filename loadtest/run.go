package loadtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// MaxBots is the most bots in one test.
const MaxBots = 1 << 20

// Config sets up a load test. It needs Bots and Dial.
type Config struct {
	_ [0]func()

	// Bots is how many join. They are numbered from zero.
	Bots int
	// Dial connects one bot, with its token if it needs one. Calls run at the same
	// time. Over UDP, dial through a udp.Pool, whose clients are cheaper.
	Dial func(ctx context.Context, bot int) (netcore.Transport, error)
	// Schema is the game's. Nil asks the server for it, which dials as bot 0 once more.
	Schema *replication.Schema
	// Script is what each bot sends. Nil means nothing.
	Script *Script
	// Play sets up the game's own logic on a bot's client, before that connects. The tick
	// that it returns, if not nil, is called in each frame in which the bot is connected.
	// A bot stays on one goroutine, but different bots run at the same time.
	Play func(bot int, client *replication.Client) (tick func())
	// Conditions are those of every bot's link. The zero value is a perfect one.
	Conditions netcore.Conditions
	// JoinRate is how many bots dial each second. Zero means 40, which is within
	// what a server allows one address by default.
	JoinRate int
	// Duration is how long the bots play after the last has dialled. Zero means 30 s.
	Duration time.Duration
	// Seed decides the script's random numbers and the links' faults.
	Seed uint64
	// Progress, if not nil, is given the report so far once a second, on the caller's goroutine.
	Progress func(Report)
}

func (c *Config) check() error {
	switch {
	case c.Bots < 1 || c.Bots > MaxBots:
		return fmt.Errorf("%d bots; use 1 to %d", c.Bots, MaxBots)
	case c.Dial == nil:
		return errors.New("there is no Dial in the Config")
	case c.JoinRate < 0 || c.Duration < 0:
		return errors.New("the join rate or the duration is negative; use zero for its default")
	case c.Play != nil && c.Schema == nil:
		return errors.New("a Config with Play needs the game's Schema")
	}
	return c.Conditions.Validate()
}

// A run is what all the bots of a test share.
type run struct {
	Config
	program *program
	tally   *tally
	running sync.WaitGroup
}

// Run plays a load test until its time is up, ctx ends or no bot is left, and returns once
// the bots have gone. An error means that it could not start. Bots that fail or drop are
// in the report.
func Run(ctx context.Context, config Config) (Report, error) {
	r := &run{Config: config}
	if err := r.prepare(ctx); err != nil {
		return Report{}, fmt.Errorf("loadtest: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer r.running.Wait()
	defer stop()
	r.running.Go(func() {
		r.dialAll(ctx)
		sleep(ctx, cmp.Or(r.Duration, 30*time.Second))
		stop()
	})
	for sleep(ctx, time.Second) {
		report := r.tally.report()
		if report.Failed+report.Dropped == report.Bots {
			break
		}
		if r.Progress != nil {
			r.Progress(report)
		}
	}
	return r.tally.report(), nil
}

func (r *run) prepare(ctx context.Context) (err error) {
	if err := r.check(); err != nil {
		return err
	}
	if r.Schema == nil {
		if r.Schema, err = askForSchema(ctx, r.Dial); err != nil {
			return fmt.Errorf("asking the server for its schema: %w", err)
		}
	}
	r.program, err = compile(r.Script, r.Schema, r.Seed)
	r.tally = newTally(r.Bots)
	return err
}

// dialAll starts the bots at the join rate, and returns when each has its link or has failed.
func (r *run) dialAll(ctx context.Context) {
	var (
		dialling sync.WaitGroup
		arrivals chan *bot
	)
	defer dialling.Wait()
	start, rate := time.Now(), time.Duration(cmp.Or(r.JoinRate, 40))
	for number := range r.Bots {
		if !sleep(ctx, time.Duration(number)*time.Second/rate-time.Since(start)) {
			return
		}
		if number%teamSize == 0 {
			arrivals = make(chan *bot)
			t := &team{run: r, number: number / teamSize, arrivals: arrivals}
			r.running.Go(func() { t.play(ctx) })
		}
		to := arrivals
		dialling.Go(func() { r.dial(ctx, number, to) })
	}
}

// dial hands a bot to its team, unless it fails or the test ends first.
func (r *run) dial(ctx context.Context, number int, team chan<- *bot) {
	b, err := r.newBot(ctx, number)
	if err != nil {
		if ctx.Err() == nil {
			r.tally.fail(err)
		}
		return
	}
	select {
	case team <- b:
	case <-ctx.Done():
		b.hangUp()
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
