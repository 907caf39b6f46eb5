package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/repgraph/repgraph/cluster"
)

// printShares lists the servers of a shared world, each with the mark that stands for it on the map.
func printShares(w io.Writer, status cluster.Status) (marks map[string]string) {
	marks = map[string]string{}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, p := range status.Processes {
		s := p.Share
		if s == nil || p.State == cluster.Fenced {
			continue
		}
		if len(marks) == 0 {
			fmt.Fprintln(table, "\nMARK\tNAME\tCELLS\tFRAME\tGHOSTS\tHANDED OVER\tRECEIVED\tRECOVERIES\tRESTORED")
		}
		marks[p.ID] = letters(len(marks))
		fmt.Fprintf(table, "%s\t%s\t%d\t%.2f ms\t%d\t%d\t%d\t%d\t%d\n",
			marks[p.ID], cell(p.Name), s.Cells, 1000*s.FrameSeconds, s.Ghosts, s.HandedOver, s.Received, s.Recoveries, s.Restored)
	}
	_ = table.Flush() // it writes to a buffer
	return marks
}

// letters counts from A to Z, and goes on with AA.
func letters(n int) string {
	last := string(rune('A' + n%26))
	if n < 26 {
		return last
	}
	return letters(n/26-1) + last
}

// printMap draws the cells with north at the top, if they fit a terminal.
func printMap(w io.Writer, m *cluster.Map, marks map[string]string) {
	const widest, tallest = 32, 64
	fmt.Fprintf(w, "\n%d by %d cells of side %g, from (%g, %g).", m.Columns, m.Rows, m.CellSize, m.West, m.South)
	if m.Columns > widest || m.Rows > tallest {
		fmt.Fprintln(w, " They are too many to draw, and --json lists them.")
	} else {
		fmt.Fprintln(w, " Each has its server's mark and its epoch.")
		table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
		for _, row := range slices.Backward(slices.Collect(slices.Chunk(m.Cells, m.Columns))) {
			separator := ""
			for _, c := range row {
				fmt.Fprintf(table, "%s%s%d", separator, cmp.Or(marks[c.Owner], "?"), c.Epoch)
				separator = "\t"
			}
			fmt.Fprintln(table)
		}
		_ = table.Flush() // it writes to a buffer
	}
	fullest := slices.MaxFunc(m.Cells, func(a, b cluster.Cell) int { return cmp.Compare(a.Actors, b.Actors) })
	i := slices.Index(m.Cells, fullest)
	fmt.Fprintf(w, "The fullest is at (%g, %g), with %d actors.\n", m.West+float64(i%m.Columns)*m.CellSize, m.South+float64(i/m.Columns)*m.CellSize, fullest.Actors)
	for _, id := range m.Recovering {
		fmt.Fprintf(w, "The server %s has gone, and what it left is being restored.\n", id)
	}
}
