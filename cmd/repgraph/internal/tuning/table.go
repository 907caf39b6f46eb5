package tuning

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A table has a column for each policy. The text and the report show the same ones.
type table struct {
	Title, Note string
	Rows        []row
}

type row struct {
	Name  string
	Inner bool // it is a part of the last row that is not
	Cells []cell
}

type cell struct {
	Text   string
	Change string  // from the first column
	Share  float64 // of the table's largest, in per cent, if its rows are alike
	value  float64
}

// printable quotes a name from a capture if it could do anything to a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}

func (r *Result) name() string { return cmp.Or(r.Policy, "its own policy") }

func (s *Study) row(name, format string, value func(*Result) float64) row {
	result := row{Name: name}
	for i := range s.Results {
		v, first := value(&s.Results[i]), value(&s.Results[0])
		c := cell{Text: fmt.Sprintf(format, v), value: v}
		if change := math.Round(100 * (v/first - 1)); first != 0 && change != 0 {
			c.Change = fmt.Sprintf("%+.0f%%", change)
		}
		result.Cells = append(result.Cells, c)
	}
	return result
}

func (r row) largest() (value float64) {
	for _, c := range r.Cells {
		value = max(value, c.value)
	}
	return value
}

// withShares is for a table whose rows are in one unit.
func (t table) withShares() table {
	var largest float64
	for _, r := range t.Rows {
		largest = max(largest, r.largest())
	}
	for _, r := range t.Rows {
		for i := 0; i < len(r.Cells) && largest > 0; i++ {
			r.Cells[i].Share = 100 * r.Cells[i].value / largest
		}
	}
	return t
}

func (s *Study) tables() []table {
	return []table{s.totals(), s.bytesByField().withShares(), s.churnByClass().withShares(), s.stalenessByClass().withShares()}
}

func (s *Study) totals() table {
	t := table{Title: "In all", Rows: []row{
		s.row("frame, median", "%.3f ms", func(r *Result) float64 { return r.FrameP50 }),
		s.row("frame, 99th percentile", "%.3f ms", func(r *Result) float64 { return r.FrameP99 }),
		s.row("bytes a connection and frame", "%.1f", func(r *Result) float64 { return r.Bytes }),
		s.row("updates a frame", "%.0f", func(r *Result) float64 { return float64(r.Updates) }),
		s.row("enters", "%.0f", func(r *Result) float64 { return float64(r.Enters) }),
		s.row("leaves", "%.0f", func(r *Result) float64 { return float64(r.Leaves) }),
		s.row("flickers", "%.0f", func(r *Result) float64 { return float64(r.Flickers) }),
		s.row("longest wait for the budget", "%.0f frames", func(r *Result) float64 { return float64(r.LongestWait) }),
	}}
	who := row{Name: "busiest connection"}
	for i := range s.Results {
		who.Cells = append(who.Cells, cell{Text: s.Results[i].Busiest.name()})
	}
	usual := s.row("over its stay", "%.1f kB/s", func(r *Result) float64 { return r.Busiest.BytesPerSecond / 1000 })
	peak := s.row("in its busiest second", "%.1f kB/s", func(r *Result) float64 { return float64(r.Busiest.PeakSecond) / 1000 })
	usual.Inner, peak.Inner = true, true
	t.Rows = append(t.Rows, who, usual, peak)
	return t
}

func (c Connection) name() string {
	switch {
	case c.Number == 0:
		return "none"
	case c.Identity == "":
		return fmt.Sprint("player ", c.Number)
	}
	return fmt.Sprintf("%.40q", c.Identity)
}

// classNames returns those that any policy sent, the first policy's dearest first.
func (s *Study) classNames() (names []string) {
	for _, r := range s.Results {
		for _, c := range r.Classes {
			if !slices.Contains(names, c.Name) {
				names = append(names, c.Name)
			}
		}
	}
	return names
}

func (s *Study) bytesByField() table {
	const leastShown = 0.005 // of all bytes, for a field
	t := table{Title: "Kilobytes by class and field", Note: "(header) says which actor and which fields a record is for."}
	total := s.row("", "%f", func(r *Result) float64 { return float64(r.TotalBytes) / 1000 }).largest()
	for _, class := range s.classNames() {
		t.Rows = append(t.Rows, s.row(printable(class), "%.1f", func(r *Result) float64 { return r.class(class).Bytes / 1000 }))
		seen := map[string]bool{}
		for i := range s.Results {
			for _, f := range s.Results[i].class(class).Fields {
				r := s.row(printable(f.Name), "%.1f", func(r *Result) float64 { return r.class(class).fieldBytes(f.Name) / 1000 })
				if r.Inner = true; !seen[f.Name] && r.largest() >= leastShown*total {
					t.Rows = append(t.Rows, r)
				}
				seen[f.Name] = true
			}
		}
	}
	t.Rows = append(t.Rows, s.row("packet headers, leaves and calls", "%.1f", func(r *Result) float64 { return r.OtherBytes / 1000 }))
	return t
}

func (s *Study) churnByClass() table {
	t := table{Title: "Enters by class", Note: fmt.Sprintf("A flicker is an enter within %d s of the same actor's leave.", flickerSeconds)}
	for _, class := range s.classNames() {
		t.Rows = append(t.Rows, s.row(printable(class), "%.0f", func(r *Result) float64 { return float64(r.class(class).Enters) }))
		flickers := s.row("flickers", "%.0f", func(r *Result) float64 { return float64(r.class(class).Flickers) })
		if flickers.Inner = true; flickers.largest() > 0 {
			t.Rows = append(t.Rows, flickers)
		}
	}
	return t
}

func (s *Study) stalenessByClass() table {
	t := table{Title: "Staleness by class", Note: "How long a change waited on the server before it was sent, at the 99th percentile."}
	for _, class := range s.classNames() {
		if s.row("", "%f", func(r *Result) float64 { return float64(r.class(class).Updates) }).largest() > 0 {
			t.Rows = append(t.Rows, s.row(printable(class), "%.0f ms", func(r *Result) float64 { return r.class(class).StaleP99 }))
		}
	}
	return t
}
