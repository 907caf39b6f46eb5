package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// MaxSpeed is the highest speed of a [Player].
const MaxSpeed = 1000

// Info describes a replay.
type Info struct {
	_ struct{}

	// Schema is the name of the schema that it was recorded with.
	Schema string
	// FirstFrame and LastFrame are the server's numbers. Every frame between is there.
	FirstFrame, LastFrame uint64
	// TickRate is that of the first frame.
	TickRate int
	// Duration is the game's time from the first frame to the last.
	Duration time.Duration
	// CutShort says that the recording never finished, as after a crash. LastFrame
	// is then the last that is whole.
	CutShort bool
	// Capture says that it was recorded with [Config.Capture], and so holds secrets. A player shows none of them.
	Capture bool
}

// A Player is a [netcore.Transport] that plays a replay to one
// [replication.Client], by the time that the client's Receive is given. At the
// last frame it stays connected, so that it can seek. Its methods belong to the
// goroutine that steps the client.
type Player struct {
	reader   *replayfile.Reader
	playback replayfile.Playback
	onFrame  []func()
	err      error

	speed   float64
	paused  bool
	seeking bool
	target  uint64
	polled  time.Time
	ahead   float64 // the seconds of game time since the frame shown
}

// NewPlayer checks a replay's checksums, and returns a player at its start. The
// file must stay open while it plays. The error for a damaged one names the place.
func NewPlayer(file io.ReadSeeker) (*Player, error) {
	reader, err := replayfile.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	return &Player{reader: reader, speed: 1, seeking: true}, nil
}

// Info describes the replay.
func (p *Player) Info() Info {
	r := p.reader
	return Info{
		Schema: r.Schema.Name, FirstFrame: r.First.Frame, LastFrame: r.Last.Frame,
		TickRate: r.First.TickRate, Duration: r.Last.Time - r.First.Time, CutShort: r.Cut, Capture: r.Captured,
	}
}

// SetPaused stops the replay's clock, or starts it again. It can seek meanwhile.
func (p *Player) SetPaused(paused bool) { p.paused = paused }

// SetSpeed sets the seconds played in each second, above 0 and up to [MaxSpeed].
// No frame is skipped.
func (p *Player) SetSpeed(speed float64) error {
	if !(speed > 0 && speed <= MaxSpeed) {
		return fmt.Errorf("replay: a speed of %g; use one above 0 and up to %d, or SetPaused", speed, MaxSpeed)
	}
	p.speed = speed
	return nil
}

// Seek has the client's next Receive go to a frame, or to the nearest that there
// is. Replicas that are in both frames change, the others enter or leave for
// [replication.Relevancy], and no call is delivered.
func (p *Player) Seek(frame uint64) { p.seeking, p.target = true, frame }

// Ended reports whether the last frame is being shown, or the replay has failed.
func (p *Player) Ended() bool { return p.err != nil || !p.seeking && p.reader.AtEnd() }

// Err returns why the file could not be played on. The client is then disconnected.
func (p *Player) Err() error { return p.err }

// OnFrame has f called for each frame shown, after the client's callbacks. One
// Receive may show several.
func (p *Player) OnFrame(f func()) { p.onFrame = append(p.onFrame, f) }

// FrameData returns what [Recorder.SetFrameData] was given in the frame shown.
func (p *Player) FrameData() []byte { return p.reader.World.Data }

// ActorData returns what [Recorder.SetActorData] was last given for an object, as
// of the frame shown.
func (p *Player) ActorData(id replication.ID) []byte {
	if o := p.reader.World.Objects[id]; o != nil {
		return o.Data
	}
	return nil
}

// Poll implements [netcore.Transport].
func (p *Player) Poll(now time.Time, h netcore.Handler) {
	if p.playback == nil {
		starter, ok := h.(replayfile.PlaybackStarter)
		if !ok {
			p.err = errors.New("replay: a Player has no packets; give it straight to a client")
			return
		}
		p.playback, p.polled = starter.StartPlayback(p.reader.Schema), now
		if err := p.playback.Err(); err != nil {
			p.endFrame(err)
		}
	}
	const longestStall = time.Second // a longer one counts as a pause
	if elapsed := min(now.Sub(p.polled), longestStall); elapsed > 0 && !p.paused {
		p.ahead += elapsed.Seconds() * p.speed
	}
	p.polled = now
	if p.seeking && p.playback.Active() {
		p.jump()
	}
	// A caller that steps by a tick rounded down to the nanosecond gets one frame a step.
	const slack = 1e-3
	for p.playback.Active() && !p.seeking && !p.reader.AtEnd() && p.framesAhead() >= 1-slack {
		p.ahead -= 1 / float64(p.reader.World.TickRate)
		p.next()
		if p.paused {
			p.ahead = 0
		}
	}
	if p.reader.AtEnd() || p.seeking {
		p.ahead = 0
	}
	p.playback.SetClock(float64(p.reader.World.Frame) + max(p.framesAhead(), 0))
}

func (p *Player) framesAhead() float64 { return p.ahead * float64(p.reader.World.TickRate) }

func (p *Player) jump() {
	r := p.reader
	first := r.World.Frame == 0 && p.target == 0
	p.seeking, p.ahead = false, 0
	if first { // it is played, so that its calls are heard
		p.playback.Jump(r.World)
		p.next()
		return
	}
	err := r.Seek(p.target)
	if err == nil {
		p.playback.Jump(r.World)
	}
	p.endFrame(err)
}

func (p *Player) next() {
	p.endFrame(p.reader.Next(func(e replayfile.Event) { p.playback.Apply(p.reader.World, e) }))
}

func (p *Player) endFrame(err error) {
	if err = cmp.Or(err, p.playback.Err()); err != nil {
		p.err = fmt.Errorf("replay: %w", err)
		p.playback.Stop(p.err)
		return
	}
	p.playback.EndFrame(p.reader.World)
	for _, f := range p.onFrame {
		f()
	}
}

// Flush implements [netcore.Transport].
func (p *Player) Flush() {}

// Close disconnects the client. It does not close the file.
func (p *Player) Close() error {
	if p.playback != nil {
		p.playback.Stop(netcore.Reason{Code: netcore.Left})
	}
	return nil
}
