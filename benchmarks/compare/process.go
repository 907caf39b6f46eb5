package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/repgraph/repgraph/benchmarks"
	"github.com/repgraph/repgraph/benchmarks/internal/reference"
)

// childCommand, then a job in JSON, is how this program starts itself.
const childCommand = "job"

// spawn runs a job in a new process, which inherits no other's heap or peak memory.
func (j job) spawn(ctx context.Context, node nodeProject) (got figures, err error) {
	self, err := os.Executable()
	if err != nil {
		return got, err
	}
	var out string
	switch {
	case j.Engine != colyseus:
		text, _ := json.Marshal(j) // plain numbers and strings
		out, err = output(ctx, "", nil, self, childCommand, string(text))
	case j.Workload == "game":
		const warmUp = 60
		script, _ := json.Marshal(writeScript(j.battle(), warmUp+j.Frames)) // finite numbers and strings
		out, err = output(ctx, node.dir, script, "node", "battle.mjs", strconv.Itoa(j.Frames))
	default:
		size, _ := json.Marshal(j.size()) // plain numbers
		out, err = output(ctx, node.dir, nil, "node", "bench.mjs", string(size), strconv.Itoa(j.Frames))
	}
	if err == nil {
		err = json.Unmarshal([]byte(out), &got)
	}
	return got, err
}

func runAsChild(ctx context.Context, text string, stdout io.Writer) error {
	var j job
	if err := json.Unmarshal([]byte(text), &j); err != nil {
		return err
	}
	got, err := j.measure(ctx)
	if err != nil {
		return err
	}
	return json.NewEncoder(stdout).Encode(got)
}

func (j job) measure(ctx context.Context) (figures, error) {
	if j.Engine == repgraph {
		r, err := benchmarks.Run(ctx, benchmarks.Config{Workload: j.Workload, Workers: j.Workers, Frames: j.Frames, Scale: j.Scale, Conns: j.Conns})
		return figures{FrameP50: r.FrameP50, FrameP99: r.FrameP99, Bytes: r.Bytes, Packets: float64(r.Packets), Allocs: r.Allocs, PeakRSS: r.PeakRSS}, err
	}
	r, err := j.runReference(ctx)
	return figures{FrameP50: r.FrameP50, FrameP99: r.FrameP99, Bytes: r.Bytes, Packets: r.Packets}, err
}

func (j job) runReference(ctx context.Context) (reference.Result, error) {
	if j.Workload == "game" {
		return reference.RunBattle(ctx, j.battle(), j.Frames)
	}
	return reference.Run(ctx, reference.Engine(j.label()), j.size(), j.Frames)
}

// A nodeProject is benchmarks/colyseus, ready to run.
type nodeProject struct{ dir, version string }

func installColyseus(ctx context.Context) (p nodeProject, err error) {
	p.version, err = output(ctx, "", nil, "node", "--version")
	if err != nil {
		return p, err
	}
	p.dir, err = output(ctx, "", nil, "go", "list", "-f", "{{.Dir}}", "github.com/repgraph/repgraph/benchmarks")
	if err != nil {
		return p, err
	}
	p.dir = filepath.Join(p.dir, "colyseus")
	_, err = output(ctx, p.dir, nil, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	return p, err
}

// output runs a program. An error includes what the program said.
func output(ctx context.Context, dir string, stdin []byte, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Stdin, command.Stderr = dir, bytes.NewReader(stdin), &stderr
	out, err := command.Output()
	if err != nil && stderr.Len() > 0 {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), err
}
