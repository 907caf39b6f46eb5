package replication

import (
	"context"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// The game servers of a world play the same frames at about the same moments, so that an actor which is
// handed over in one frame is played by its new server in the next. They need no common clock for that.
// Each tells the others when it begins a frame, and keeps up with whichever is furthest ahead.

type pacing struct {
	now time.Time
	// nextDue is when the leader will begin the next frame, if a beat has just told.
	nextDue time.Time
	beats   uint64

	began     time.Time
	frameTime time.Duration
}

func (sh *shard) beatFrames() int { return max(sh.server.TickRate()/10, 1) }

func (sh *shard) beatInterval() time.Duration {
	return time.Duration(sh.beatFrames()) * time.Second / time.Duration(sh.server.TickRate())
}

// beat tells the other servers that this one lives, and has just begun a frame.
func (sh *shard) beat() {
	s := sh.server
	if sh.pacing.beats++; sh.pacing.beats%uint64(sh.beatFrames()) != 0 || sh.err != nil {
		return
	}
	beat := relay.Beat{Revision: sh.revision, Build: s.catalog.Build().Number, TakesActors: sh.agent.Lease.Ready && !sh.draining, Draining: sh.draining}
	if sh.playing {
		beat.Frame = s.Frame()
	}
	for _, p := range sh.peers {
		beat.Ghosts = p.wantedSession
		sh.room = sh.letters.Append(sh.room[:0], &relay.Letter{Beat: &beat})
		sh.endpoint.SendLetter(p.ID, sh.room)
	}
	sh.endpoint.Flush()
}

func (sh *shard) takeBeat(from feed.ID, beat *relay.Beat) {
	sh.agent.HearOf(beat.Revision)
	if p := sh.peer(from); p != nil && beat.Frame >= p.beat.Frame {
		p.beat, p.heardAt, p.beganAt = *beat, sh.server.time.now, sh.pacing.now.Add(-sh.endpoint.Age())
	}
}

// leadingFrame returns the frame that the foremost of the servers just heard is in, if there is one.
func (sh *shard) leadingFrame(now time.Time) (frame uint64, known bool) {
	interval := time.Second / time.Duration(sh.server.TickRate())
	for _, p := range sh.peers {
		if p.beat.Frame != 0 && !p.beganAt.IsZero() {
			frame, known = max(frame, p.beat.Frame+uint64(min(max(now.Sub(p.beganAt), 0), time.Second)/interval)), true
		}
	}
	return frame, known
}

// keepPace skips the frames by which the server is too far behind to catch up, and notes when the next is due.
func (sh *shard) keepPace(now time.Time) {
	s := sh.server
	if frame, _ := sh.leadingFrame(now); frame > s.Frame()+maxCatchUp {
		sh.stats.SkippedFrames += frame - s.Frame()
		s.world.SkipTo(frame)
	}
	interval, due := time.Second/time.Duration(s.TickRate()), &sh.pacing.nextDue
	for _, p := range sh.peers {
		if p.beat.Frame != 0 && !p.beganAt.IsZero() {
			if at := p.beganAt.Add(time.Duration(int64(s.Frame()+1-p.beat.Frame)) * interval); due.IsZero() || at.Before(*due) {
				*due = at
			}
		}
		p.beganAt = time.Time{}
	}
}

func (p *pacing) beginFrame(clock func() time.Time) { p.began, p.nextDue = clock(), time.Time{} }

// endFrame returns how long the last second or so of frames have taken, each.
func (p *pacing) endFrame(clock func() time.Time) time.Duration {
	if !p.began.IsZero() {
		p.frameTime += (clock().Sub(p.began) - p.frameTime) / 32
	}
	return p.frameTime
}

// run plays frames in step with the other servers. Once ctx has ended it goes on until it has drained.
func (sh *shard) run(ctx context.Context, frame func(now time.Time) bool) {
	const drainTime = 15 * time.Second
	s := sh.server
	var deadline time.Duration
	loop(context.WithoutCancel(ctx), s.TickRate, sh.NextDue, func(now time.Time) bool {
		if ctx.Err() != nil && deadline == 0 {
			deadline = s.time.now + drainTime
			sh.Drain()
		}
		return frame(now) && (deadline == 0 || s.time.now < deadline && !sh.isDrained())
	})
}

// NextDue implements [introspect.Shard].
func (sh *shard) NextDue() time.Time { return sh.pacing.nextDue }
