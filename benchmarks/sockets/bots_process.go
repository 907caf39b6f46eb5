package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"strconv"
)

// A botsProcess is the second process, as the first sees it.
type botsProcess struct {
	input  io.WriteCloser
	output bytes.Buffer
	done   chan error
}

func startBots(ctx context.Context, s server, clients, replySize int, onExit func()) (*botsProcess, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &botsProcess{done: make(chan error, 1)}
	command := exec.CommandContext(ctx, self, "bots",
		"--address", s.addr().String(), "--protocol", string(s.protocol()), "--clients", strconv.Itoa(clients), "--reply-size", strconv.Itoa(replySize))
	command.Stdout, command.Stderr = &p.output, os.Stderr
	p.input, err = command.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.done <- command.Wait()
		onExit()
	}()
	return p, nil
}
