package tuning

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
)

// valueRanges has what the fields of each class have held.
type valueRanges map[*schema.Class][]valueRange

// A valueRange is a number's.
type valueRange struct {
	low, high float64
	// decimals is the most that any value has needed, or one more than [mostDecimals].
	decimals int
}

const mostDecimals = 3

func (all valueRanges) note(class *schema.Class, state layout.Ptr) {
	l, ranges := class.Layout, all[class]
	if ranges == nil {
		ranges = make([]valueRange, len(l.Fields))
		for i := range ranges {
			ranges[i] = valueRange{low: math.Inf(1), high: math.Inf(-1)}
		}
		all[class] = ranges
	}
	for i := range l.Fields {
		if kind := l.Fields[i].Kind; kind != layout.KindInt && kind != layout.KindFloat && kind != layout.KindStepped {
			continue
		}
		switch v := l.Value(i, state); {
		case v.CanInt():
			ranges[i].add(float64(v.Int()))
		case v.CanUint():
			ranges[i].add(float64(v.Uint()))
		default:
			ranges[i].add(v.Float())
		}
	}
}

func (r *valueRange) add(x float64) {
	const float32Noise = 1e-7
	r.low, r.high = min(r.low, x), max(r.high, x)
	for ; r.decimals <= mostDecimals; r.decimals++ {
		if scaled := x * math.Pow10(r.decimals); math.Abs(scaled-math.Round(scaled)) <= float32Noise*math.Abs(scaled) {
			break
		}
	}
}

// narrower returns a field's tag with fewer bits, or no tags if it has none to spare.
func narrower(f *layout.Field, seen valueRange, cullDistance float64) (c candidate) {
	switch s := &f.Node.Scalar; f.Kind {
	case layout.KindInt:
		c = bounded(s, seen, 1)
	case layout.KindStepped:
		c = bounded(s, seen, s.Step)
	case layout.KindFloat:
		c = quantized(s, seen)
	case layout.KindAngle:
		const enough = 10
		if s.Bits > enough {
			c.tags, c.Reason = []string{fmt.Sprint("bits=", enough)}, fmt.Sprintf("It takes %d bits, which tell %.2g° apart.", s.Bits, 360/math.Exp2(float64(s.Bits)))
			c.Cost = fmt.Sprintf("It turns in steps of %.2g°.", 360.0/(1<<enough))
		}
	case layout.KindPosition:
		const stepsInView = 500
		if step := 10 * s.Step; step <= cullDistance/stepsInView && !math.IsInf(cullDistance, 1) {
			c.tags, c.Reason = []string{"step=" + number(step)}, fmt.Sprintf("It has steps of %s, and is seen from %s.", number(s.Step), number(cullDistance))
			c.Cost = fmt.Sprintf("Each axis is off by up to %s.", number(step/2))
		}
	}
	c.Change = strings.Join(c.tags, ",")
	return c
}

// bounded gives a number in steps a range with room for twice what it has held.
func bounded(s *layout.Scalar, seen valueRange, step float64) (c candidate) {
	const mostSteps = 1 << 40
	steps := math.Ceil(2 * max(-seen.low, seen.high) / step)
	if !(steps >= 0 && steps < mostSteps) {
		return c
	}
	width := max(bits.Len64(uint64(steps)), 1)
	low, high := 0.0, (math.Exp2(float64(width))-1)*step
	if seen.low < 0 {
		low, width = -high, width+1
	}
	if !s.Varying && width >= int(s.Bits) {
		return c
	}
	c.tags = []string{"min=" + number(low), "max=" + number(high)}
	c.Reason = fmt.Sprintf("Its values ran from %.6g to %.6g, and %d bits hold twice that.", seen.low, seen.high, width)
	c.Cost = "The game must keep it in that range."
	return c
}

// quantized gives a float the step that its values have, or else about a thousandth of their range.
func quantized(s *layout.Scalar, seen valueRange) candidate {
	step, isExact := math.Pow10(-seen.decimals), seen.decimals <= mostDecimals
	if !isExact {
		step = math.Pow(10, math.Floor(math.Log10(max(-seen.low, seen.high)/1000)))
	}
	c := bounded(s, seen, step)
	if c.tags == nil {
		return c
	}
	c.tags = append([]string{"step=" + number(step)}, c.tags...)
	c.Reason = fmt.Sprintf("It is sent as a float of %d bits. %s", s.Bits, c.Reason)
	if !isExact {
		c.Cost = fmt.Sprintf("It is off by up to %s. %s", number(step/2), c.Cost)
	}
	return c
}
