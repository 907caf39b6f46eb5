package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
)

// A report is the content of results.json.
type report struct {
	Machine string   `json:"machine"`
	Quick   bool     `json:"quick,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Rows    []row    `json:"results"`
}

type row struct {
	job
	figures
}

// figures are what a run measured. What an engine does not report is zero.
type figures struct {
	FrameP50 float64 `json:"frame_ms_p50"`
	FrameP99 float64 `json:"frame_ms_p99"`
	Bytes    float64 `json:"bytes_per_connection_frame"`
	Packets  float64 `json:"packets_per_frame,omitempty"`
	Allocs   float64 `json:"allocs_per_frame,omitempty"`
	PeakRSS  float64 `json:"peak_rss_mib,omitempty"`
	// GridP50 is the share of Colyseus's frame that our own grid takes.
	GridP50 float64 `json:"grid_ms_p50,omitempty"`
}

// medians returns each figure's median over some runs.
func medians(runs []figures) figures {
	of := func(figure func(figures) float64) float64 {
		var values []float64
		for _, run := range runs {
			values = append(values, figure(run))
		}
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return figures{
		FrameP50: of(func(f figures) float64 { return f.FrameP50 }),
		FrameP99: of(func(f figures) float64 { return f.FrameP99 }),
		Bytes:    of(func(f figures) float64 { return f.Bytes }),
		Packets:  of(func(f figures) float64 { return f.Packets }),
		Allocs:   of(func(f figures) float64 { return f.Allocs }),
		PeakRSS:  of(func(f figures) float64 { return f.PeakRSS }),
		GridP50:  of(func(f figures) float64 { return f.GridP50 }),
	}
}

func describeMachine() string {
	machine := fmt.Sprintf("%d processors, %s/%s, %s", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); model != nil {
		return string(model[1]) + ", " + machine
	}
	return machine
}

func (r report) part(name string) []row {
	return slices.DeleteFunc(slices.Clone(r.Rows), func(row row) bool { return row.Part != name })
}

func loadReport(dir string) (r report, err error) {
	path := filepath.Join(dir, "results.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return r, fmt.Errorf("%w; run without --redraw first", err)
	}
	if err := json.Unmarshal(text, &r); err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	if len(r.Rows) == 0 {
		return r, fmt.Errorf("%s has no results; run without --redraw first", path)
	}
	return r, nil
}

func (r report) save(dir string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "results.json"), append(text, '\n'), 0o644)
}

// draw writes the table and the plots, of those parts that were measured.
func (r report) draw(dir string) (err error) {
	write := func(name, text string) {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	if len(r.part(inTable)) > 0 {
		write("table.md", r.table())
	}
	for _, p := range r.plots() {
		write(p.against+".svg", p.svg())
	}
	return err
}
