package policy

import (
	"math"

	"github.com/repgraph/repgraph/graph"
)

// A settingsSection is what the defaults and a class can say. Nil means that it
// is inherited.
type settingsSection struct {
	PeriodFrames *int     `policy:",min=1,max=16777216,unit=frames" doc:"Changes are sent at most once in this many frames. Default 1."`
	Frequency    *float64 `policy:",above=0,unit=Hz" doc:"The period as updates a second, in place of period_frames."`
	CullDistance *float64 `policy:",above=0,max=1e10,unit=m,or=none" doc:"How far from the nearest viewer an actor is relevant. Default 150."`
	Cull2D       *bool    `policy:"cull_2d" doc:"Measure distance on the ground, ignoring height. Default false."`
	Hysteresis   *float64 `policy:",min=0,max=1e10,unit=m" doc:"How far past its cull distance a relevant actor stays so. Default 0."`
	CloseFrames  *int     `policy:",min=0,max=16777216,unit=frames,or=never" doc:"Frames in a row that an actor must be irrelevant before it leaves. Default 4."`
	OnLeave      *string  `policy:",oneof=remove|keep" doc:"Whether a client keeps a stale copy of an actor that goes out of range. Default remove."`
	Priority     *float64 `policy:",min=-1e6,max=1e6" doc:"Added to an actor's priority when the budget is short; the lowest goes first. Default 0."`
	Dormancy     *string  `policy:",oneof=awake|never|dormant|partial|initial" doc:"The mode in which actors start. Default awake."`
	AutoFlush    *bool    `doc:"Send a dormant actor's changes without waiting for a flush. Default true."`
}

// over returns s with what it leaves out taken from base.
func (s settingsSection) over(base settingsSection) settingsSection {
	if s.PeriodFrames == nil && s.Frequency == nil {
		s.PeriodFrames, s.Frequency = base.PeriodFrames, base.Frequency
	}
	inherit(&s.CullDistance, base.CullDistance)
	inherit(&s.Cull2D, base.Cull2D)
	inherit(&s.Hysteresis, base.Hysteresis)
	inherit(&s.CloseFrames, base.CloseFrames)
	inherit(&s.OnLeave, base.OnLeave)
	inherit(&s.Priority, base.Priority)
	inherit(&s.Dormancy, base.Dormancy)
	inherit(&s.AutoFlush, base.AutoFlush)
	return s
}

func inherit[T any](own **T, base *T) {
	if *own == nil {
		*own = base
	}
}

// list returns the settings that s gives.
func (s settingsSection) list() (list []graph.Setting) {
	add(&list, s.PeriodFrames, graph.PeriodFrames)
	add(&list, s.Frequency, graph.Frequency)
	add(&list, s.CullDistance, cullDistance)
	add(&list, s.Cull2D, graph.Cull2D)
	add(&list, s.Hysteresis, graph.Hysteresis)
	add(&list, s.CloseFrames, graph.CloseFrames)
	add(&list, s.OnLeave, func(word string) graph.Setting { return graph.Keep(word == "keep") })
	add(&list, s.Priority, graph.Priority)
	add(&list, s.AutoFlush, graph.AutoFlush)
	return list
}

func add[T any](list *[]graph.Setting, value *T, setting func(T) graph.Setting) {
	if value != nil {
		*list = append(*list, setting(*value))
	}
}

func cullDistance(d float64) graph.Setting {
	if math.IsInf(d, 1) {
		return graph.NoCull()
	}
	return graph.CullDistance(d)
}

// reach returns the cull distance, which is infinite if there is no test.
func (s settingsSection) reach() float64 {
	const standard = 150
	if s.CullDistance == nil {
		return standard
	}
	return *s.CullDistance
}

// margin returns the hysteresis.
func (s settingsSection) margin() float64 {
	if s.Hysteresis == nil {
		return 0
	}
	return *s.Hysteresis
}

func (s settingsSection) ignoresHeight() bool { return s.Cull2D != nil && *s.Cull2D }

func (s settingsSection) dormancy() graph.Dormancy {
	if s.Dormancy == nil {
		return graph.Awake
	}
	return map[string]graph.Dormancy{
		"awake": graph.Awake, "never": graph.NeverDormant, "dormant": graph.Dormant,
		"partial": graph.PartlyDormant, "initial": graph.InitiallyDormant,
	}[*s.Dormancy]
}
