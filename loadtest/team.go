package loadtest

import (
	"context"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/prefetch"
)

// teamSize is as many bots as share a socket of a udp.Pool.
const teamSize = 32

// turns is how many moments of a frame have a team start. They are few, since waking a core costs as much as several bots' frames.
const turns = 6

// A team is bots that play their frames together on one goroutine. Teams take turns
// at a few moments of the frame, so the server's packets do not all come at once.
type team struct {
	run      *run
	number   int
	arrivals <-chan *bot
	bots     []*bot
}

func (t *team) play(ctx context.Context) {
	next, timer := time.Now(), time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			for _, b := range t.bots {
				t.dismiss(b)
			}
			return
		case b := <-t.arrivals:
			if t.run.Play != nil {
				b.tick = t.run.Play(b.number, b.client)
			}
			t.bots = append(t.bots, b)
		case <-timer.C:
			now, interval := time.Now(), t.interval()
			late := now.Sub(next) > interval
			t.step(now, late)
			if late {
				next = now
			}
			next = t.turnAfter(next, interval)
			timer.Reset(time.Until(next))
		}
	}
}

// turnAfter returns the first of the team's turns that is later than a time.
func (t *team) turnAfter(after time.Time, interval time.Duration) time.Time {
	first := t.run.tally.start.Add(interval*time.Duration(t.number%turns)/turns - interval)
	return first.Add((after.Sub(first)/interval + 1) * interval)
}

// interval returns the length of the server's frame, as far as that is known.
func (t *team) interval() time.Duration {
	rate := 30
	if len(t.bots) > 0 {
		rate = t.bots[0].client.TickRate()
	}
	return time.Second / time.Duration(rate)
}

// prefetch has the bots' cache misses overlap. A thousand bots do not fit the cache, and those are most of a frame's time.
func (t *team) prefetch() {
	for _, b := range t.bots {
		prefetch.Value(b)
	}
	for _, b := range t.bots {
		prefetch.Value(b.client)
		prefetch.Value(b.script)
		prefetch.Interface(b.link)
	}
	for depth := range introspect.PrefetchDepth {
		for _, b := range t.bots {
			b.tools.Prefetch(depth)
		}
	}
}

func (t *team) step(now time.Time, late bool) {
	t.prefetch()
	for _, b := range t.bots {
		b.step(now)
	}
	for _, b := range t.bots { // together, so that a shared socket writes one batch
		b.link.Flush()
	}
	t.run.tally.measure(t.bots, now, late)
	t.bots = slices.DeleteFunc(t.bots, func(b *bot) bool {
		if b.ended != nil {
			t.dismiss(b)
		}
		return b.ended != nil
	})
}

// dismiss does not wait for the server to answer, which would hold up the rest.
func (t *team) dismiss(b *bot) {
	b.client.Close()
	t.run.running.Go(b.hangUp)
}
