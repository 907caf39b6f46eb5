package tuning

import (
	"fmt"
	"math"
	"strings"
)

// The area of a plot's lines, within the view box that the template gives it.
const plotLeft, plotRight, plotTop, plotBottom = 52, 468, 10, 190

// live stands in the place of a policy's index for the live match.
const live = -1

type point struct{ x, y float64 }

type series struct {
	policy int
	points []point
}

// A plot is some series, laid out for the template.
type plot struct {
	Title, Across  string
	XTicks, YTicks []tick
	Lines          []line
}

type tick struct {
	At    float64
	Label string
}

type line struct {
	Policy int
	Points string
}

// newPlot has both axes start at zero.
func newPlot(title, across string, all []series) plot {
	var most point
	for _, s := range all {
		for _, at := range s.points {
			most = point{max(most.x, at.x), max(most.y, at.y)}
		}
	}
	p := plot{Title: title, Across: across}
	p.XTicks, most.x = ticks(most.x, plotLeft, plotRight)
	p.YTicks, most.y = ticks(most.y, plotBottom, plotTop)
	for _, s := range all {
		var points strings.Builder
		for _, at := range s.points {
			fmt.Fprintf(&points, "%.1f,%.1f ", plotLeft+(plotRight-plotLeft)*at.x/most.x, plotBottom+(plotTop-plotBottom)*at.y/most.y)
		}
		p.Lines = append(p.Lines, line{s.policy, points.String()})
	}
	return p
}

// ticks returns round numbers from zero to a value or just past it, between two places, and the last of them.
func ticks(value, from, to float64) (all []tick, last float64) {
	const mostSteps = 6
	if value <= 0 {
		value = 1
	}
	power := math.Pow(10, math.Floor(math.Log10(value/mostSteps)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if value <= mostSteps*factor*power {
			step = factor * power
		}
	}
	steps := math.Ceil(value / step)
	for i := 0.0; i <= steps; i++ {
		all = append(all, tick{math.Round(from + (to-from)*i/steps), number(i * step)})
	}
	return all, steps * step
}
