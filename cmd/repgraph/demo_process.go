package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A process is this program in another role. It stops when its input ends, so it does not outlive the demo.
type process struct {
	name    string
	command *exec.Cmd
	input   io.WriteCloser
	output  io.Reader
	ended   chan struct{}

	killed, paused, dismissed bool // on purpose
}

// startProcess gives it none of this one's own settings, but for the variables.
func startProcess(out *console, name string, variables []string, args ...string) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if out.json {
		args = append(args, "--json")
	}
	p := &process{name: name, command: exec.Command(self, args...), ended: make(chan struct{})}
	p.command.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REPGRAPH_") }), variables...)
	p.command.Stderr = out.stderr
	input, inputErr := p.command.StdinPipe()
	output, outputErr := p.command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", name, err)
	}
	p.input, p.output = input, output
	go func() {
		defer close(p.ended)
		_ = p.command.Wait() // its state has the exit status
	}()
	return p, nil
}

// check returns an error if the process has ended of itself.
func (p *process) check() error {
	select {
	case <-p.ended:
		if !p.killed && !p.dismissed {
			return p.failure()
		}
	default:
	}
	return nil
}

func (p *process) failure() error {
	return fmt.Errorf("the process %q ended with %v", p.name, p.command.ProcessState)
}

func (p *process) kill() error {
	p.killed = true
	return p.command.Process.Kill()
}

func (p *process) pause() error {
	p.paused = true
	return p.command.Process.Signal(pauseSignal)
}

// resume does nothing to one that is not paused.
func (p *process) resume() error {
	if !p.paused {
		return nil
	}
	p.paused = false
	return p.command.Process.Signal(resumeSignal)
}

// dismiss asks the process to stop, unless it has failed.
func (p *process) dismiss() {
	p.dismissed = p.check() == nil
	_ = p.input.Close() // that of one that has ended is closed already
}

// stop waits for the process to end, and returns an error if it had not failed before and does now.
func (p *process) stop() error {
	const patience = 20 * time.Second
	p.dismiss()
	select {
	case <-p.ended:
	case <-time.After(patience):
		_ = p.command.Process.Kill()
		<-p.ended
	}
	if p.killed || !p.dismissed || p.command.ProcessState.Success() {
		return nil
	}
	return p.failure()
}
