package loadtest

import (
	"context"
	"time"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// watchers is how many bots always read the world, and time the updates of its actors.
const watchers = 8

// A bot is one client, and its link.
type bot struct {
	number int
	client *replication.Client
	tools  introspect.Client
	link   netcore.Transport
	script *performer
	tick   func()
	ended  error

	meter meter
}

func (r *run) newBot(ctx context.Context, number int) (*bot, error) {
	client, err := replication.NewClient(r.Schema, replication.ClientConfig{})
	if err != nil {
		return nil, err
	}
	b := &bot{number: number, client: client, tools: client.Tools(introspect.Key{}), meter: meter{dialled: time.Now()}}
	if number < watchers {
		b.meter.changed = map[replication.ID]time.Time{}
	} else if r.Play == nil && !r.program.needsActors {
		b.tools.Skim()
	}
	if b.script, err = r.program.start(client, r.Seed, number); err != nil {
		return nil, err
	}
	if b.link, err = r.Dial(ctx, number); err != nil {
		return nil, err
	}
	if r.Conditions != (netcore.Conditions{}) {
		b.link, _ = netcore.NewConditioner(b.link, r.Conditions, r.Seed+uint64(number)) // they have been checked
	}
	return b, nil
}

// step plays a frame, and leaves the link to be flushed.
func (b *bot) step(now time.Time) {
	b.client.Receive(now, b.link)
	b.ended = b.client.Err()
	if b.client.Away() { // a bot does not resume
		_, b.ended = b.tools.WaitingForLink()
	}
	if b.ended == nil && b.client.Connected() {
		b.script.step(now)
		if b.tick != nil {
			b.tick()
		}
	}
	b.client.Send(now, (*unflushed)(b))
}

func (b *bot) hangUp() { _ = b.link.Close() } // nothing more is wanted of it

// unflushed is a bot's link, without its Flush.
type unflushed bot

func (u *unflushed) Poll(now time.Time, h netcore.Handler) { u.link.Poll(now, h) }
func (*unflushed) Flush()                                  {}
func (u *unflushed) Close() error                          { return u.link.Close() }
