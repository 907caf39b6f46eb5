package sim

import (
	"fmt"
	"math"

	"github.com/repgraph/repgraph/graph"
)

// settings are the oracle's own, for one actor on one connection.
type settings struct {
	period          int
	frequency       float64 // if it is not zero, it gives the period
	cull            float64
	hysteresis      float64
	closeFrames     int
	flat            bool
	keep, autoFlush bool
}

// A setting is one choice: as a policy says it, as Go does, and what it means.
type setting struct {
	key   string
	value any
	inGo  graph.Setting
	apply func(*settings)
}

func (s setting) String() string { return fmt.Sprintf("%s: %v", s.key, s.value) }

const longestPeriod = 12 // frames: 5 Hz at the highest tick rate

func (r *run) newSetting() setting {
	on := r.flip()
	switch r.IntN(12) {
	case 0, 1:
		n := r.between(1, 6)
		return setting{"period_frames", n, graph.PeriodFrames(n), func(s *settings) { s.period, s.frequency = n, 0 }}
	case 2:
		hz := pick(r.dice, 5.0, 7, 10, 20)
		return setting{"frequency", hz, graph.Frequency(hz), func(s *settings) { s.frequency = hz }}
	case 3:
		return r.newCullDistance()
	case 4:
		if r.chance(0.7) {
			return r.newCullDistance()
		}
		return setting{"cull_distance", "none", graph.NoCull(), func(s *settings) { s.cull = math.Inf(1) }}
	case 5:
		return setting{"cull_2d", on, graph.Cull2D(on), func(s *settings) { s.flat = on }}
	case 6:
		d := math.Abs(r.lattice(8))
		return setting{"hysteresis", d, graph.Hysteresis(d), func(s *settings) { s.hysteresis = d }}
	case 7, 8:
		if n := r.between(0, 9); n < 9 {
			return setting{"close_frames", n, graph.CloseFrames(n), func(s *settings) { s.closeFrames = n }}
		}
		return setting{"close_frames", "never", graph.CloseFrames(graph.NeverClose), func(s *settings) { s.closeFrames = math.MaxInt }}
	case 9:
		word := map[bool]string{true: "keep", false: "remove"}[on]
		return setting{"on_leave", word, graph.Keep(on), func(s *settings) { s.keep = on }}
	case 10:
		bias := r.lattice(1)
		return setting{"priority", bias, graph.Priority(bias), func(*settings) {}}
	}
	return setting{"auto_flush", on, graph.AutoFlush(on), func(s *settings) { s.autoFlush = on }}
}

func (r *run) newCullDistance() setting {
	d := 40 + r.lattice(28)
	if r.has(Marathon) {
		d += 100
	}
	return setting{"cull_distance", d, graph.CullDistance(d), func(s *settings) { s.cull = d }}
}

func (s settings) with(layer []setting) settings {
	for _, choice := range layer {
		choice.apply(&s)
	}
	return s
}

// settingsOn returns the settings of a stay's actor on its connection.
func (r *run) settingsOn(st *stay) settings {
	s := r.rulesOf(st.actor).settings
	if len(st.actor.settings)+len(st.settings) > 0 {
		s = s.with(st.actor.settings).with(st.settings)
	}
	if s.frequency != 0 {
		s.period = max(1, int(math.Round(float64(r.rules.tickRate)/s.frequency)))
	}
	return s
}
