package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// table returns the standard workloads' figures in Markdown.
func (r report) table() string {
	var b strings.Builder
	line := func(cells ...string) { fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | ")) }
	rows := r.part(inTable)
	if len(rows) > 0 {
		line("workload", "engine", "frame, ms", "× bare loop", "bytes a connection and frame", "p99, ms", "peak MiB", "allocations a frame")
		b.WriteString("|---|---|--:|--:|--:|--:|--:|--:|\n")
	}
	for i, this := range rows {
		var world, ratio, p99, memory, allocs string
		if i == 0 || rows[i-1].Workload != this.Workload {
			world = fmt.Sprintf("**%s**: %s connections, %s actors", this.Workload, thousands(this.Conns), thousands(this.Actors))
		}
		bare := slices.IndexFunc(rows, func(o row) bool { return o.Workload == this.Workload && o.Engine == bareLoop })
		if bare >= 0 && rows[bare].FrameP50 > 0 {
			ratio = number(this.FrameP50 / rows[bare].FrameP50)
		}
		if this.Engine == repgraph {
			p99, allocs = number(this.FrameP99), fmt.Sprintf("%.2f", this.Allocs)
		}
		if this.PeakRSS > 0 {
			memory = thousands(int(math.Round(this.PeakRSS)))
		}
		line(world, this.label(), number(this.FrameP50), ratio, thousands(int(math.Round(this.Bytes))), p99, memory, allocs)
	}
	fmt.Fprintf(&b, "\nMedians, on %s. Only repgraph's bytes include packet headers.\n", r.Machine)
	if r.Quick {
		b.WriteString("This was a quick run, on worlds a tenth of the standard size.\n")
	}
	for _, note := range r.Notes {
		fmt.Fprintln(&b, note)
	}
	return b.String()
}

// number writes about three significant digits, with no exponent.
func number(v float64) string {
	switch {
	case v >= 100:
		return thousands(int(math.Round(v)))
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	case v >= 1:
		return fmt.Sprintf("%.2f", v)
	}
	return fmt.Sprintf("%.3f", v)
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
