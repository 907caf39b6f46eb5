package tuning

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// summary says what was played.
func (s *Study) summary() string {
	c, r := s.Capture, s.Results[0]
	return fmt.Sprintf("%.1f s of %s, with up to %d connections and %d actors.", c.Seconds, printable(c.Schema), r.Conns, r.Actors)
}

// fidelity says how near the capture comes to the live match, or is empty.
func (s *Study) fidelity() string {
	c := s.Capture
	if c.Live == nil {
		return ""
	}
	percent := func(played, live uint64) float64 { return 100 * float64(max(played, 1)) / float64(max(live, 1)) }
	return fmt.Sprintf("Under its own policy, the capture gives %.1f%% of the live match's bytes and %.1f%% of its enters.",
		percent(c.Played.Bytes, c.Live.Bytes), percent(c.Played.Enters, c.Live.Enters))
}

// caveats returns all of them, each with its policy if there are several.
func (s *Study) caveats() (all []string) {
	for _, r := range s.Results {
		for _, caveat := range r.Caveats {
			if len(s.Results) > 1 {
				caveat = r.name() + ": " + caveat
			}
			all = append(all, caveat)
		}
	}
	return append(all, s.Capture.Caveats...)
}

func (s Saving) String() string {
	text := fmt.Sprintf("%+.1f%% bytes", -s.BytesPercent)
	if s.EntersPercent >= 1 {
		text += fmt.Sprintf(", %+.0f%% enters", -s.EntersPercent)
	}
	return text
}

// Print writes the study for a terminal.
func (s *Study) Print(w io.Writer) {
	fmt.Fprintf(w, "%s: %s\n", s.Capture.File, s.summary())
	if text := s.fidelity(); text != "" {
		fmt.Fprintln(w, text)
	}
	s.printTables(w)
	if caveats := s.caveats(); len(caveats) > 0 {
		fmt.Fprint(w, "\nWhat the capture cannot answer\n")
		for _, caveat := range caveats {
			fmt.Fprintln(w, "  -", caveat)
		}
	}
	last := &s.Results[len(s.Results)-1]
	if len(last.Suggestions) > 0 {
		fmt.Fprintf(w, "\nChanges to try with %s, each measured by playing the match again\n", last.name())
	}
	for i, suggestion := range last.Suggestions {
		fmt.Fprintf(w, "  %d. %s: %v\n     %s %s\n", i+1, suggestion.title(), suggestion.Saving, suggestion.Reason, suggestion.Cost)
	}
	if last.Together != nil {
		fmt.Fprintf(w, "  Together: %v\n", last.Together)
	}
}

func (s *Study) printTables(w io.Writer) {
	columns := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	defer columns.Flush()
	for _, t := range s.tables() {
		if len(t.Rows) == 0 {
			continue
		}
		fmt.Fprint(columns, "\n", t.Title)
		for i := range s.Results {
			fmt.Fprint(columns, "\t", s.Results[i].name())
		}
		for _, r := range t.Rows {
			fmt.Fprint(columns, "\n  ")
			if r.Inner {
				fmt.Fprint(columns, "  ")
			}
			fmt.Fprint(columns, r.Name)
			for _, c := range r.Cells {
				if fmt.Fprint(columns, "\t", c.Text); c.Change != "" {
					fmt.Fprintf(columns, " (%s)", c.Change)
				}
			}
		}
		fmt.Fprintln(columns)
	}
}
