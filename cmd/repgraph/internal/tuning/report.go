package tuning

import (
	_ "embed"
	"html/template"
	"io"
)

//go:embed report.html
var reportTemplate string

// A page is what the template shows.
type page struct {
	File, Summary, Fidelity string
	Policies, Caveats       []string
	Advised                 string // the policy that the advice is for
	Advice                  []advice
	Together                *Saving
	Plots                   []plot
	Tables                  []table
}

type advice struct {
	Title string
	Suggestion
}

// WriteReport writes the study as one page, which has no script and loads nothing.
func (s *Study) WriteReport(w io.Writer) error {
	last := &s.Results[len(s.Results)-1]
	p := page{
		File: s.Capture.File, Summary: s.summary(), Fidelity: s.fidelity(), Caveats: s.caveats(),
		Advised: last.name(), Together: last.Together, Plots: s.plots(), Tables: s.tables(),
	}
	for i := range s.Results {
		p.Policies = append(p.Policies, s.Results[i].name())
	}
	for _, suggestion := range last.Suggestions {
		p.Advice = append(p.Advice, advice{suggestion.title(), suggestion})
	}
	const colours = 6
	t, err := template.New("report").Funcs(template.FuncMap{"colour": func(i int) int { return i % colours }}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

func (s *Study) plots() []plot {
	rate := float64(s.Capture.TickRate)
	perConnection := func(bytes uint64, at moment) float64 {
		return float64(bytes) * rate / 1000 / float64(max(at.connFrames, 1))
	}
	overTime := func(r *Result, value func(moment) float64) (points []point) {
		frames := 0
		for _, at := range r.timeline {
			if y := value(at); y >= 0 {
				points = append(points, point{(float64(frames) + float64(at.frames)/2) / rate, y})
			}
			frames += at.frames
		}
		return points
	}
	var bytes, enters, times, conns []series
	for i := range s.Results {
		r := &s.Results[i]
		bytes = append(bytes, series{i, overTime(r, func(at moment) float64 { return perConnection(at.bytes, at) })})
		enters = append(enters, series{i, overTime(r, func(at moment) float64 { return float64(at.enters) * rate / float64(at.frames) })})
		times = append(times, series{i, overTime(r, func(at moment) float64 {
			if at.slowestMS == 0 { // it was not timed
				return -1
			}
			return at.slowestMS
		})})
		conns = append(conns, series{policy: i})
		const mostPoints = 500
		for rank := 0; rank < len(r.rates); rank += len(r.rates)/mostPoints + 1 {
			conns[i].points = append(conns[i].points, point{float64(rank + 1), r.rates[rank] / 1000})
		}
	}
	if s.Capture.Live != nil {
		bytes = append(bytes, series{live, overTime(&s.Results[0], func(at moment) float64 { return perConnection(at.liveBytes, at) })})
	}
	return []plot{
		newPlot("Traffic to a connection, in kB/s", "seconds", bytes),
		newPlot("Each connection's traffic, in kB/s", "connections, busiest first", conns),
		newPlot("Enters a second", "seconds", enters),
		newPlot("Slowest frames, in ms", "seconds", times),
	}
}
