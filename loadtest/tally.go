package loadtest

import (
	"maps"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// A tally gathers the measurements of all the bots.
type tally struct {
	start time.Time

	mu                           sync.Mutex
	counts                       Report // without what report works out
	joins, roundTrips, staleness histogram
	gaps                         map[string]*histogram

	// These are sums over the bots.
	played               time.Duration
	serverFrames         uint64
	serverTime           time.Duration // in which those came
	frames, framesBehind uint64        // the bots' own
}

// A meter is what the tally remembers of one bot.
type meter struct {
	dialled, measured time.Time
	joined            bool
	stats             netcore.Stats
	commands          uint64
	frame             uint64
	frameCame         time.Time
	changed           map[replication.ID]time.Time // nil unless it is a watcher
}

func newTally(bots int) *tally {
	counts := Report{Bots: bots, Failures: map[string]int{}, Drops: map[string]int{}, Unsent: map[string]int{}}
	return &tally{start: time.Now(), counts: counts, gaps: map[string]*histogram{}}
}

// fail counts a bot that got no link.
func (t *tally) fail(why error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.countEnd(false, why)
}

func (t *tally) countEnd(joined bool, why error) {
	if joined {
		t.counts.Dropped++
		t.counts.Drops[why.Error()]++
	} else {
		t.counts.Failed++
		t.counts.Failures[why.Error()]++
	}
}

// measure takes in the frame that some bots have just played.
func (t *tally) measure(bots []*bot, now time.Time, late bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, b := range bots {
		m := &b.meter
		t.frames++
		if late {
			t.framesBehind++
		}
		t.countTraffic(b, now)
		if b.ended != nil {
			t.countEnd(m.joined, b.ended)
			continue
		}
		if !m.joined && b.client.Complete() {
			m.joined = true
			t.counts.Joined++
			t.joins.add(now.Sub(m.dialled))
		}
		if m.joined {
			t.timeFrames(b, now)
		}
		if m.changed != nil {
			t.timeUpdates(b, now)
		}
	}
}

func (t *tally) countTraffic(b *bot, now time.Time) {
	c, m, stats := &t.counts, &b.meter, b.client.Stats().Stats
	c.BytesReceived += stats.BytesReceived - m.stats.BytesReceived
	c.BytesSent += stats.BytesSent - m.stats.BytesSent
	c.PacketsReceived += stats.PacketsReceived - m.stats.PacketsReceived
	c.PacketsSent += stats.PacketsSent - m.stats.PacketsSent
	c.PacketsLost += stats.PacketsLost - m.stats.PacketsLost
	c.Malformed += stats.Malformed - m.stats.Malformed
	c.Commands += b.client.LastCommand() - m.commands
	if !m.measured.IsZero() {
		t.played += now.Sub(m.measured)
	}
	m.stats, m.commands, m.measured = stats, b.client.LastCommand(), now
	for _, err := range b.script.unsent {
		c.Unsent[err.Error()]++
	}
	b.script.unsent = nil
}

func (t *tally) timeFrames(b *bot, now time.Time) {
	m, frame := &b.meter, b.client.Frame()
	if m.stats.RTT > 0 {
		t.roundTrips.add(m.stats.RTT)
	}
	if frame == 0 {
		return
	}
	t.counts.TickRate = b.client.TickRate()
	t.staleness.add(b.client.Time() - b.tools.GameClock().At(float64(frame)))
	if frame <= m.frame {
		return
	}
	if m.frame != 0 {
		t.serverFrames += frame - m.frame
		t.serverTime += now.Sub(m.frameCame)
	}
	m.frame, m.frameCame = frame, now
}

func (t *tally) timeUpdates(b *bot, now time.Time) {
	changed := b.meter.changed
	for e := range b.client.Events() {
		if e.Kind == replication.EventLeave {
			delete(changed, e.Replica.ID())
		}
		if e.Kind != replication.EventChange || !e.Replica.Present() {
			continue
		}
		id, class := e.Replica.ID(), e.Replica.Class()
		if last, ok := changed[id]; ok && now.After(last) {
			if t.gaps[class] == nil {
				t.gaps[class] = new(histogram)
			}
			t.gaps[class].add(now.Sub(last))
		}
		changed[id] = now
	}
}

func (t *tally) report() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.counts
	r.Elapsed = time.Since(t.start)
	r.Failures, r.Drops, r.Unsent = maps.Clone(r.Failures), maps.Clone(r.Drops), maps.Clone(r.Unsent)
	r.JoinTime, r.RoundTrip, r.Staleness = t.joins.spread(), t.roundTrips.spread(), t.staleness.spread()
	r.UpdateGaps = map[string]Spread{}
	for class, gaps := range t.gaps {
		r.UpdateGaps[class] = gaps.spread()
	}
	r.ReceiveRate, r.SendRate = ratio(r.BytesReceived, t.played.Seconds()), ratio(r.BytesSent, t.played.Seconds())
	r.FrameRate = ratio(t.serverFrames, t.serverTime.Seconds())
	r.BotsLate = ratio(t.framesBehind, float64(t.frames))
	return r
}

func ratio(count uint64, per float64) float64 {
	if per == 0 {
		return 0
	}
	return float64(count) / per
}
