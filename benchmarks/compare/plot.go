package main

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A plot shows frame time against one dimension of the world, on logarithmic axes.
type plot struct {
	against, subtitle string
	rows              []row
}

func (r report) plots() (plots []plot) {
	for _, against := range []string{againstConnections, againstActors} {
		// A coarse clock can read zero, which has no place on these axes.
		rows := slices.DeleteFunc(r.part(against), func(r row) bool { return r.FrameP50 <= 0 || r.Conns <= 0 || r.Actors <= 0 })
		if len(rows) == 0 {
			continue
		}
		fixed := thousands(rows[0].Actors) + " actors"
		if against == againstActors {
			fixed = thousands(rows[0].Conns) + " connections and a growing map"
		}
		plots = append(plots, plot{against, "The royale world with " + fixed + ", on one core. Lower is better.", rows})
	}
	return plots
}

func (p plot) x(r row) float64 {
	if p.against == againstActors {
		return float64(r.Actors)
	}
	return float64(r.Conns)
}

// An axis maps values, by their logarithms, to pixels.
type axis struct{ low, high, from, to float64 }

func (a axis) at(v float64) float64 {
	return a.from + (a.to-a.from)*math.Log(v/a.low)/math.Log(a.high/a.low)
}

// The background is the page's, so every colour is a mid-tone that shows on white and on black.
const ink = "#737d89"

func colourOf(engine string) string {
	return map[string]string{repgraph: "#2f81f7", bareLoop: ink, polling: "#d9730d", colyseus: "#b05ce0"}[engine]
}

const width, height, left, right, top, bottom = 720, 420, 72, 620, 68, 364

// A canvas collects the elements of an SVG image.
type canvas struct{ strings.Builder }

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.add(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, html.EscapeString(text))
}

func (c *canvas) rule(x1, y1, x2, y2, opacity float64) {
	c.add(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s" stroke-opacity="%g"/>`, x1, y1, x2, y2, ink, opacity)
}

func (p plot) svg() string {
	var xs, ms []float64
	for _, r := range p.rows {
		xs, ms = append(xs, p.x(r)), append(ms, r.FrameP50)
	}
	slices.Sort(xs)
	x := axis{xs[0] / 1.15, xs[len(xs)-1] * 1.05, left, right}
	y := axis{slices.Min(ms) / 1.6, slices.Max(ms) * 1.6, bottom, top}

	var c canvas
	title := "Frame time against " + p.against
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" role="img" font-family="system-ui, sans-serif" font-size="13" fill="%s">`, width, height, ink)
	c.add(`<title>%s</title>`, title)
	c.text(left, 24, `font-size="17" font-weight="600"`, title)
	c.text(left, 45, "", p.subtitle)
	for power := math.Floor(math.Log10(y.low)); power <= math.Log10(y.high); power++ {
		for step := 1.0; step < 10; step++ {
			switch v := step * math.Pow(10, power); {
			case v < y.low || v > y.high:
			case step == 1:
				c.rule(left, y.at(v), right, y.at(v), 0.4)
				c.text(left-8, y.at(v)+4, `text-anchor="end"`, strconv.FormatFloat(v, 'f', max(0, int(-power)), 64)+" ms")
			default:
				c.rule(left, y.at(v), right, y.at(v), 0.1)
			}
		}
	}
	c.rule(left, bottom, right, bottom, 1)
	for _, v := range slices.Compact(xs) {
		c.rule(x.at(v), bottom, x.at(v), bottom+5, 1)
		c.text(x.at(v), bottom+21, `text-anchor="middle"`, thousands(int(v)))
	}
	c.text((left+right)/2, height-12, `text-anchor="middle"`, p.against)
	p.drawLines(&c, x, y)
	c.add("</svg>")
	return c.String()
}

// drawLines draws a line for each engine, and names it at its end.
func (p plot) drawLines(c *canvas, x, y axis) {
	type label struct {
		x, y         float64
		name, colour string
	}
	var labels []label
	for _, who := range contenders() {
		var points []string
		end := label{name: strings.TrimSuffix(who.label(), ", 1 worker"), colour: colourOf(who.Engine)}
		for _, r := range p.rows {
			if r.contender == who {
				end.x, end.y = x.at(p.x(r)), y.at(r.FrameP50)
				points = append(points, fmt.Sprintf("%.1f,%.1f", end.x, end.y))
				c.add(`<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s"/>`, end.x, end.y, end.colour)
			}
		}
		if points == nil {
			continue
		}
		style := `stroke-width="2.5"`
		if who.Engine == bareLoop {
			style = `stroke-width="1.5" stroke-dasharray="5 4"`
		}
		c.add(`<polyline points="%s" fill="none" stroke="%s" %s/>`, strings.Join(points, " "), end.colour, style)
		labels = append(labels, end)
	}
	const lineHeight = 16
	slices.SortFunc(labels, func(a, b label) int { return cmp.Compare(a.y, b.y) })
	var last float64 // where the last name in the margin was put
	for _, l := range labels {
		style := `font-weight="600" fill="` + l.colour + `"`
		if l.x < right-lineHeight { // it ends early, and other lines go on beside it
			c.text(l.x, l.y-10, style+` text-anchor="end"`, l.name)
			continue
		}
		last = max(l.y, last+lineHeight)
		c.text(l.x+10, last+4, style, l.name)
	}
}
