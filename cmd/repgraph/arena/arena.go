package arena

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// Config sets up an [Arena]. The zero value is a good one.
type Config struct {
	// Transport is udp, websocket or webtransport. Empty means udp.
	Transport string
	// Conditions are those of every bot's link. The zero value is a perfect link.
	Conditions netcore.Conditions
	// PolicyFile is loaded, and again whenever it changes. Empty means [DefaultPolicy].
	PolicyFile string
	// LoadFile is a save to go on from. Empty means a new world.
	LoadFile string
	// Seed decides the world and the links' faults.
	Seed uint64
	// Gateways is how many the world is behind. With any, a bot whose link ends dials again.
	Gateways int
	// Servers is how many game servers share it, or zero.
	Servers int
	// Timeout is how long a bot waits on a silent link. Zero means a client's default.
	Timeout time.Duration
	// Logger hears of reloads and faults. The zero value logs nothing.
	Logger zerolog.Logger
}

// quiet returns the logger for servers, which would tell of every bot.
func (c Config) quiet() zerolog.Logger {
	return c.Logger.Level(max(c.Logger.GetLevel(), zerolog.WarnLevel))
}

// An Arena has bots play in a [World]. One goroutine steps them all, so they
// can be compared with it between any two frames.
type Arena struct {
	world  World
	config Config
	schema *schema
	random *rand.Rand
	bots   []*Bot
	dialed int
	pace   Pace
	outage outage

	departed Events
	// These are of play, and leave out the settling.
	settling      bool
	botFrames     int
	bytesReceived uint64

	background sync.WaitGroup
}

// Open starts a [Local] world with no bots. The caller must close it.
func Open(config Config) (*Arena, error) {
	if err := config.Conditions.Validate(); err != nil {
		return nil, err
	}
	world, err := NewLocal(config)
	if err != nil {
		return nil, err
	}
	return New(world, config), nil
}

// New takes over a world. The caller must close the arena.
func New(world World, config Config) *Arena {
	return &Arena{world: world, config: config, schema: newSchema(), random: rand.New(rand.NewPCG(config.Seed, 1))}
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
			dialing.Go(func() { d.transport, d.err = a.world.Dial(ctx, d.name, home(a.config.Seed, d.name)) })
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
	seed := a.random.Uint64()
	link, err := a.condition(transport, seed)
	if err != nil {
		return err
	}
	bot, err := newBot(a.schema, name, link, a.random.Uint64(), replication.ClientConfig{Timeout: a.config.Timeout, Logger: a.config.quiet()})
	if err != nil {
		return errors.Join(err, link.Close())
	}
	if a.config.Gateways > 0 {
		bot.redialer = bot.client.Redial(func(ctx context.Context) (netcore.Transport, error) {
			if first := link; first != nil {
				link = nil
				return first, nil
			}
			transport, err := a.world.Dial(ctx, name, *bot.lastAt.Load())
			if err != nil {
				return nil, err
			}
			seed++
			return a.condition(transport, seed)
		}, replication.RedialConfig{})
		bot.transport = bot.redialer
		bot.lastAt.Store(new(home(a.config.Seed, name)))
		bot.Step(time.Now()) // so that the redialer has the link, and will close it
	}
	a.bots = append(a.bots, bot)
	return nil
}

// condition gives a link its faults, or closes it.
func (a *Arena) condition(transport netcore.Transport, seed uint64) (netcore.Transport, error) {
	link, err := netcore.NewConditioner(transport, a.config.Conditions, seed)
	if err != nil {
		return nil, errors.Join(err, transport.Close())
	}
	return link, nil
}

// Leave disconnects the bots that have played longest. It returns the reasons of
// any whose connection had already ended.
func (a *Arena) Leave(count int) (dropped error) {
	count = min(count, len(a.bots))
	for _, b := range a.bots[:count] {
		if err := b.err(); err != nil {
			dropped = errors.Join(dropped, fmt.Errorf("%s was disconnected: %w", b.name, err))
		}
		a.departed.add(b.seen)
		b.client.Close()
		a.background.Go(func() { _ = b.transport.Close() }) // it waits for the server, and the bot is gone either way
	}
	a.bots = slices.Delete(a.bots, 0, count)
	return dropped
}

// Play runs the game for a time. It fails only if ctx ends, or the world breaks down.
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
	if err := a.awaitRecovery(ctx); err != nil {
		return Report{}, err
	}
	a.world.Stop()
	a.settling = true
	if patience == 0 {
		slowest := time.Duration(a.world.NewCheck().LongestWait) * time.Second / time.Duration(a.world.TickRate())
		patience = min(30*time.Second+20*a.config.Conditions.Latency+slowest, 5*time.Minute)
	}
	for start := time.Now(); ; {
		for range framesPerCheck {
			if err := a.step(ctx); err != nil {
				return Report{}, err
			}
		}
		report, check, hope := a.Report(), a.world.NewCheck(), false
		for _, b := range a.bots {
			if err := check.Compare(b); err != nil {
				report.Mismatches = append(report.Mismatches, b.name+": "+err.Error())
				hope = hope || b.err() == nil
			}
		}
		if a.config.Servers > 0 {
			report.Doubled, report.Lost = check.census(a.bots)
			hope = hope || report.Doubled+report.Lost > 0 // an actor may be on its way between two servers
		}
		if !hope || time.Since(start) >= patience {
			report.Converged, report.SettleSeconds = report.Bots-len(report.Mismatches), time.Since(start).Seconds()
			return report, nil
		}
	}
}

// step waits until a frame is due, and plays it in the world and on each bot.
func (a *Arena) step(ctx context.Context) error {
	if err := a.pace.Wait(ctx, a.world.TickRate()); err != nil {
		return err
	}
	if err := a.world.Step(time.Now()); err != nil {
		return err
	}
	for _, b := range a.bots {
		before := b.client.Stats().BytesReceived
		b.Step(time.Now())
		if after := b.client.Stats().BytesReceived; !a.settling && after >= before { // a new link counts from zero
			a.botFrames++
			a.bytesReceived += after - before
		}
	}
	a.outage.follow()
	return nil
}

// Close disconnects the bots, closes the world, and returns once every goroutine has stopped.
func (a *Arena) Close() error {
	_ = a.Leave(len(a.bots)) // Settle has reported those
	a.background.Wait()
	return a.world.Close()
}

// A Pace spaces frames evenly. Time lost to a stall is given up.
type Pace struct{ next time.Time }

// Hurry has the next frame begin no later than a time, unless that is zero.
func (p *Pace) Hurry(due time.Time) {
	if !due.IsZero() && due.Before(p.next) {
		p.next = due
	}
}

// Wait returns when the next frame is due, or with the error of a ctx that has ended.
func (p *Pace) Wait(ctx context.Context, tickRate int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(p.next)):
	}
	now, interval := time.Now(), time.Second/time.Duration(tickRate)
	if p.next = p.next.Add(interval); p.next.Before(now) {
		p.next = now.Add(interval)
	}
	return nil
}
