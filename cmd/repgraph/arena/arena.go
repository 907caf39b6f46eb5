package arena

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
)

// Config sets up an [Arena]. The zero value is a good one.
type Config struct {
	// Transport is udp, websocket or webtransport. Empty means udp.
	Transport string
	// Conditions are those of every bot's link. The zero value is a perfect link.
	Conditions netcore.Conditions
	// PolicyFile is loaded, and again whenever it changes. Empty means [DefaultPolicy].
	PolicyFile string
	// Seed decides the world and the links' faults.
	Seed uint64
	// Logger hears of reloads and faults. The zero value logs nothing.
	Logger zerolog.Logger
}

// An Arena runs a [Game] and its bots over loopback. One goroutine steps them
// all, so the two sides can be compared between any two frames.
type Arena struct {
	*Game
	config   Config
	endpoint endpoint
	bots     []*Bot
	dialed   int
	next     time.Time // when the next frame is due
	tally    tally

	background   sync.WaitGroup
	stopWatching context.CancelFunc
}

// Open starts a game with no bots. The caller must close it.
func Open(config Config) (a *Arena, err error) {
	if err := config.Conditions.Validate(); err != nil {
		return nil, err
	}
	var rules *policy.Policy
	if config.PolicyFile != "" {
		rules, err = policy.Load(config.PolicyFile)
		if err != nil {
			return nil, err
		}
	}
	a = &Arena{config: config, stopWatching: func() {}}
	quiet := config.Logger.Level(max(config.Logger.GetLevel(), zerolog.WarnLevel))
	a.Game, err = NewGame(rules, config.Seed, quiet)
	if err != nil {
		return nil, err
	}
	a.endpoint, err = listen(config.Transport, quiet)
	if err != nil {
		return nil, err
	}
	if config.PolicyFile != "" {
		a.watchPolicy()
	}
	return a, nil
}

// Listener returns what the bots dial.
func (a *Arena) Listener() netcore.Listener { return a.endpoint.Listener }

func (a *Arena) watchPolicy() {
	var ctx context.Context
	ctx, a.stopWatching = context.WithCancel(context.Background())
	log, first := a.config.Logger, true
	apply := func(rules *policy.Policy, err error) {
		if err == nil {
			err = a.SetPolicy(rules)
		}
		if err != nil {
			log.Warn().Err(err).Msg("the old policy goes on")
		} else if !first { // a watch begins by reporting the file as it is
			a.tally.reloads++
			log.Info().Str("file", a.config.PolicyFile).Msg("policy reloaded")
		}
		first = false
	}
	a.background.Go(func() {
		err := policy.Watch(ctx, a.config.PolicyFile, func(rules *policy.Policy, err error) {
			a.server.Do(func() { apply(rules, err) })
		})
		if err != nil {
			log.Warn().Err(err).Msg("the policy will not be reloaded")
		}
	})
}

// Join connects more bots. No frame is played meanwhile.
func (a *Arena) Join(ctx context.Context, count int) error {
	const dialsAtOnce = 32
	for ; count > 0; count -= dialsAtOnce {
		dials := make([]struct {
			name      string
			transport netcore.Transport
			err       error
		}, min(count, dialsAtOnce))
		var dialing sync.WaitGroup
		for i := range dials {
			a.dialed++
			d := &dials[i]
			d.name = fmt.Sprint("bot-", a.dialed)
			dialing.Go(func() { d.transport, d.err = a.endpoint.dial(ctx, d.name) })
		}
		dialing.Wait()
		var failure error
		for _, d := range dials {
			if d.err == nil {
				d.err = a.seat(d.name, d.transport)
			}
			if d.err != nil && failure == nil {
				failure = fmt.Errorf("%s could not connect: %w", d.name, d.err)
			}
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}

func (a *Arena) seat(name string, transport netcore.Transport) error {
	link, err := netcore.NewConditioner(transport, a.config.Conditions, a.random.Uint64())
	if err != nil {
		return errors.Join(err, transport.Close())
	}
	bot, err := a.NewBot(name, link)
	if err != nil {
		return errors.Join(err, link.Close())
	}
	a.bots = append(a.bots, bot)
	return nil
}

// Leave disconnects the bots that have played longest. It returns the reasons of
// any whose connection had already ended.
func (a *Arena) Leave(count int) (dropped error) {
	count = min(count, len(a.bots))
	for _, b := range a.bots[:count] {
		if err := b.client.Err(); err != nil {
			dropped = errors.Join(dropped, fmt.Errorf("%s was disconnected: %w", b.name, err))
		}
		a.tally.departed.add(b.seen)
		b.client.Close()
		a.background.Go(func() { _ = b.transport.Close() }) // it waits for the server, and the bot is gone either way
	}
	a.bots = slices.Delete(a.bots, 0, count)
	return dropped
}

// Play runs the game for a time. It fails only if ctx ends.
func (a *Arena) Play(ctx context.Context, duration time.Duration) error {
	for end := time.Now().Add(duration); time.Now().Before(end); {
		if err := a.step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Settle stops the world, and runs frames over the same bad links until every
// bot matches the server or patience runs out. Zero patience means 30 s, plus
// what the latency and the policy's longest period call for, up to 5 minutes.
func (a *Arena) Settle(ctx context.Context, patience time.Duration) (Report, error) {
	const framesPerCheck = 5
	a.Stop()
	if patience == 0 {
		slowest := time.Duration(a.NewCheck().longestWait()) * a.interval()
		patience = min(30*time.Second+20*a.config.Conditions.Latency+slowest, 5*time.Minute)
	}
	for start := time.Now(); ; {
		for range framesPerCheck {
			if err := a.step(ctx); err != nil {
				return Report{}, err
			}
		}
		report, check, hope := a.Report(), a.NewCheck(), false
		for _, b := range a.bots {
			if err := check.Compare(b); err != nil {
				report.Mismatches = append(report.Mismatches, b.name+": "+err.Error())
				hope = hope || b.client.Err() == nil
			}
		}
		if !hope || time.Since(start) >= patience {
			report.Converged, report.SettleSeconds = report.Bots-len(report.Mismatches), time.Since(start).Seconds()
			return report, nil
		}
	}
}

func (a *Arena) interval() time.Duration { return time.Second / time.Duration(a.server.TickRate()) }

// step waits until a frame is due, and plays it on the server and on each bot.
func (a *Arena) step(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(a.next)):
	}
	now := time.Now()
	a.next = a.next.Add(a.interval())
	if a.next.Before(now) {
		a.next = now.Add(a.interval()) // time lost to a stall is given up
	}
	a.server.Receive(now, a.endpoint.Listener)
	a.Tick()
	a.server.Send(now, a.endpoint.Listener)
	if !a.stopped {
		a.tally.frame(time.Since(now), a.server.Stats())
	}
	for _, b := range a.bots {
		b.Step(time.Now())
	}
	return nil
}

// Close disconnects the bots, and returns once every goroutine has stopped.
func (a *Arena) Close() error {
	a.stopWatching()
	_ = a.Leave(len(a.bots)) // Settle has reported those
	a.background.Wait()
	a.server.Close()
	return a.endpoint.Close()
}
