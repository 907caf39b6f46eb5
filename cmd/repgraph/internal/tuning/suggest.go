package tuning

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
)

const (
	// mostTried bounds the times that the match is played for suggestions, and mostSuggested how many are kept.
	mostTried, mostSuggested = 8, 5
	// A change is worth naming if it saves so many per cent of the bytes, or of the enters.
	worthBytes, worthEnters = 1, 5
)

// A candidate is a suggestion that has yet to be measured.
type candidate struct {
	Suggestion
	atStake float64 // the bytes that it bears on
	setting graph.Setting
	field   int
	tags    []string // nil for a setting
	// costOf, if set, words the cost from what became of the class.
	costOf func(after Class) string
}

// suggest adds to a measurement the changes that save most.
func (m *match) suggest(ctx context.Context, p *introspect.PolicyFile, base *measurement) error {
	candidates := m.candidates(base)
	var kept []candidate
	for _, c := range candidates[:min(len(candidates), mostTried)] {
		m.say("trying %s", c.title())
		after, err := m.measure(ctx, changed(p, c), false)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil || after.run.after.Faults > base.run.after.Faults {
			continue // as when a class's defaults are outside the range that its actors used
		}
		if c.costOf != nil {
			c.Cost = c.costOf(after.class(c.Class))
		}
		if c.Saving = saving(base, after); c.BytesPercent >= worthBytes || c.EntersPercent >= worthEnters {
			kept = append(kept, c)
		}
	}
	slices.SortStableFunc(kept, func(a, b candidate) int { return cmp.Compare(b.BytesPercent, a.BytesPercent) })
	kept = kept[:min(len(kept), mostSuggested)]
	for _, c := range kept {
		base.Suggestions = append(base.Suggestions, c.Suggestion)
	}
	if len(kept) < 2 {
		return nil
	}
	m.say("trying those that saved most together")
	after, err := m.measure(ctx, changed(p, kept...), false)
	if err == nil {
		base.Together = new(saving(base, after))
	}
	return err
}

func changed(p *introspect.PolicyFile, changes ...candidate) introspect.RerunConfig {
	config := introspect.RerunConfig{Policy: p, Settings: map[string][]graph.Setting{}, Tags: map[introspect.FieldOf][]string{}}
	for _, c := range changes {
		if c.tags != nil {
			config.Tags[introspect.FieldOf{Class: c.Class, Field: c.field}] = c.tags
		} else {
			config.Settings[c.Class] = append(config.Settings[c.Class], c.setting)
		}
	}
	return config
}

func saving(before, after *measurement) Saving {
	percent := func(before, after uint64) float64 {
		return 100 * (float64(before) - float64(after)) / float64(max(before, 1))
	}
	return Saving{after.Bytes, percent(before.TotalBytes, after.TotalBytes), percent(before.Enters, after.Enters)}
}

// candidates returns those with the most at stake first.
func (m *match) candidates(base *measurement) (all []candidate) {
	g := base.run.Server().Graph()
	cullOf := map[string]float64{}
	for name, spec := range g.Classes() {
		settings, _ := g.Defaults().With(m.tickRate, spec.Settings...) // the graph has accepted them
		class := base.class(name)
		cullOf[name] = settings.CullDistance
		all = slices.Concat(all, longerPeriod(class, settings, m.tickRate), moreHysteresis(class, settings, base))
	}
	for def, ranges := range base.ranges {
		for i, seen := range ranges {
			field := &def.Layout.Fields[i]
			c := narrower(field, seen, cullOf[def.Name])
			if c.tags == nil || def.Layout.IsHandled(i) {
				continue
			}
			c.Class, c.Field, c.field, c.atStake = def.Name, field.Name, i, base.class(def.Name).fieldBytes(field.Name)
			if def.Subobject { // those are weighed together, with their actors
				for _, class := range base.Classes {
					c.atStake += class.fieldBytes("(subobjects)") / float64(len(ranges))
				}
			}
			all = append(all, c)
		}
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return 100*c.atStake < worthBytes*float64(base.TotalBytes) })
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.atStake, a.atStake), cmp.Compare(a.title(), b.title()))
	})
	return all
}

// longerPeriod takes it that ten updates a second are enough to draw anything smoothly, and that four are for
// what moves under a hundredth of its cull distance between them.
func longerPeriod(class Class, s graph.Settings, tickRate int) []candidate {
	period, reason := tickRate/10, "Ten updates a second are enough for smooth drawing."
	slow := tickRate / 4
	if class.stride > 0 {
		slow = int(min(float64(slow), float64(s.PeriodFrames)*s.CullDistance/100/class.stride))
	}
	switch {
	case slow <= period:
	case class.stride == 0:
		period, reason = slow, "It changes often, and never moves."
	default:
		period, reason = slow, fmt.Sprintf("It moves only %.2g between updates, and is seen from %s.", class.stride, distance(s.CullDistance))
	}
	if period <= s.PeriodFrames || class.Updates == 0 {
		return nil
	}
	return []candidate{{
		Suggestion: Suggestion{Class: class.Name, Change: fmt.Sprint("period_frames: ", period), Reason: reason},
		atStake:    class.Bytes * float64(class.Updates) / float64(class.Updates+class.Enters),
		setting:    graph.PeriodFrames(period),
		costOf: func(after Class) string {
			return fmt.Sprintf("Its changes wait up to %.0f ms, where they waited %.0f.", after.StaleP99, class.StaleP99)
		},
	}}
}

func distance(d float64) string {
	if math.IsInf(d, 1) {
		return "any distance"
	}
	return number(d)
}

func moreHysteresis(class Class, s graph.Settings, base *measurement) []candidate {
	margin := rounded(max(s.CullDistance/10, 2*s.Hysteresis))
	if 100*class.Flickers < worthEnters*max(base.Enters, 1) || margin > s.CullDistance/2 || math.IsInf(margin, 1) {
		return nil
	}
	return []candidate{{
		Suggestion: Suggestion{
			Class: class.Name, Change: "hysteresis: " + number(margin),
			Reason: fmt.Sprintf("Of its %d enters, %d came within %d s of a leave.", class.Enters, class.Flickers, flickerSeconds),
		},
		atStake: float64(base.TotalBytes) * float64(class.Flickers) / float64(base.Enters),
		setting: graph.Hysteresis(margin),
		costOf: func(after Class) string {
			return fmt.Sprintf("It stays in view up to %s away. Flickers left: %d.", number(s.CullDistance+margin), after.Flickers)
		},
	}}
}

// rounded returns a number to two digits.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 2, 64), 64)
	return x
}

// number writes one as a person would in a file, with no exponent and no noise in its last digits.
func number(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 15, 64), 64)
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// title says what to change, and where.
func (s Suggestion) title() string {
	if s.Field == "" {
		return fmt.Sprintf("%s: {%s}", printable(s.Class), s.Change)
	}
	return fmt.Sprintf("%s with the tag %s", printable(s.Class+"."+s.Field), s.Change)
}
