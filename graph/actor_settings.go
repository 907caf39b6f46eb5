package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/repgraph/repgraph/spatial"
)

const (
	// MaxPeriod is the longest period, and the most close frames, in frames.
	MaxPeriod = 1 << 24
	// NeverClose is the [CloseFrames] that keeps a channel open out of range.
	NeverClose = math.MaxInt32

	maxPriority = 1e6
)

// Settings are what the scheduler applies to an actor, once the defaults, its
// class, the actor and its connection have each had their say.
type Settings struct {
	_ struct{}

	PeriodFrames int
	CullDistance float64 // infinite when there is no distance test
	Hysteresis   float64
	CloseFrames  int
	Priority     float64
	Cull2D       bool
	Keep         bool
	AutoFlush    bool
}

func defaultSettings() Settings {
	return Settings{PeriodFrames: 1, CullDistance: 150, CloseFrames: 4, AutoFlush: true}
}

// A Setting overrides one of the [Settings].
type Setting struct {
	kind  settingKind
	value float64
}

type settingKind uint8

const (
	setPeriod settingKind = iota + 1
	setFrequency
	setCullDistance
	setNoCull
	setHysteresis
	setCloseFrames
	setPriority
	setCull2D
	setKeep
	setAutoFlush
)

// PeriodFrames sends an actor's changes at most once in that many frames. The default is 1.
func PeriodFrames(frames int) Setting { return Setting{setPeriod, float64(frames)} }

// Frequency is [PeriodFrames] in updates a second: max(1, round(tick rate / hz)) frames.
func Frequency(hz float64) Setting { return Setting{setFrequency, hz} }

// CullDistance is how far from the nearest viewer an actor is relevant, that
// distance included. The default is 150.
func CullDistance(d float64) Setting { return Setting{setCullDistance, d} }

// NoCull turns the distance test off.
func NoCull() Setting { return Setting{kind: setNoCull} }

// Hysteresis is how far past its cull distance a relevant actor stays so.
func Hysteresis(d float64) Setting { return Setting{setHysteresis, d} }

// CloseFrames is how many frames in a row an actor must be irrelevant before it
// leaves, or [NeverClose]. The default is 4.
func CloseFrames(frames int) Setting { return Setting{setCloseFrames, float64(frames)} }

// Priority is added to an actor's priority when the budget is short. The lowest
// goes first, and 1 is worth 20 frames of waiting.
func Priority(bias float64) Setting { return Setting{setPriority, bias} }

// Cull2D measures distance on the ground, ignoring height.
func Cull2D(on bool) Setting { return toggle(setCull2D, on) }

// Keep lets a client keep a stale copy of an actor that goes out of range.
func Keep(on bool) Setting { return toggle(setKeep, on) }

// AutoFlush sends a dormant actor's changes without waiting for [Graph.Flush].
// It is on by default.
func AutoFlush(on bool) Setting { return toggle(setAutoFlush, on) }

func toggle(kind settingKind, on bool) Setting {
	if on {
		return Setting{kind, 1}
	}
	return Setting{kind, 0}
}

// With returns s with the settings applied in order, at a tick rate.
func (s Settings) With(tickRate int, settings ...Setting) (Settings, error) {
	if err := checkSettings(settings, tickRate); err != nil {
		return s, err
	}
	return s.with(tickRate, settings), nil
}

func (s Settings) with(tickRate int, settings []Setting) Settings {
	for _, o := range settings {
		switch o.kind {
		case setPeriod:
			s.PeriodFrames = int(o.value)
		case setFrequency:
			s.PeriodFrames = int(min(max(1, math.Round(float64(tickRate)/o.value)), MaxPeriod))
		case setCullDistance:
			s.CullDistance = o.value
		case setNoCull:
			s.CullDistance = math.Inf(1)
		case setHysteresis:
			s.Hysteresis = o.value
		case setCloseFrames:
			s.CloseFrames = int(o.value)
		case setPriority:
			s.Priority = o.value
		case setCull2D:
			s.Cull2D = o.value != 0
		case setKeep:
			s.Keep = o.value != 0
		case setAutoFlush:
			s.AutoFlush = o.value != 0
		}
	}
	return s
}

// merge returns a new slice in which more replaces the settings of its kinds.
func merge(settings, more []Setting) []Setting {
	settings = slices.Clone(settings)
	for _, o := range more {
		settings = append(slices.DeleteFunc(settings, func(s Setting) bool { return s.kind == o.kind }), o)
	}
	return settings
}

func checkSettings(settings []Setting, tickRate int) error {
	for _, s := range settings {
		if problem := s.problem(tickRate); problem != "" {
			return fmt.Errorf("%w: %s", ErrInvalid, problem)
		}
	}
	return nil
}

func (s Setting) problem(tickRate int) string {
	v := s.value
	switch {
	case s.kind == setPeriod && !(v >= 1 && v <= MaxPeriod):
		return fmt.Sprintf("a period of %.0f frames; use 1 to %d", v, MaxPeriod)
	case s.kind == setFrequency && !(v > 0):
		return fmt.Sprintf("a frequency of %g; it must be above 0", v)
	case s.kind == setFrequency && math.Round(float64(tickRate)/v) > MaxPeriod:
		return fmt.Sprintf("a frequency of %g is a period of over %d frames; raise it", v, MaxPeriod)
	case s.kind == setCullDistance && !(v > 0 && v <= spatial.MaxCoordinate):
		return fmt.Sprintf("a cull distance of %g; use one above 0 and up to %g, or turn the test off", v, spatial.MaxCoordinate)
	case s.kind == setHysteresis && !(v >= 0 && v <= spatial.MaxCoordinate):
		return fmt.Sprintf("a hysteresis of %g; use 0 to %g", v, spatial.MaxCoordinate)
	case s.kind == setCloseFrames && v != NeverClose && !(v >= 0 && v <= MaxPeriod):
		return fmt.Sprintf("%.0f close frames; use 0 to %d, or never close", v, MaxPeriod)
	case s.kind == setPriority && !(math.Abs(v) <= maxPriority):
		return fmt.Sprintf("a priority of %g; use %g to %g", v, -maxPriority, maxPriority)
	}
	return ""
}
