package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestTheInspectedDemoServesUntilItIsInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	progress, stderr := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"demo", "--bots", "2", "--duration", "1ms", "--inspect", "127.0.0.1:0"}, io.Discard, stderr)
		stderr.Close()
	}()
	line, _ := bufio.NewReader(progress).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, progress) }()

	answer, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(line) + "api/overview?world=arena")
	if err != nil {
		t.Fatalf("%v, after %q", err, line)
	}
	defer answer.Body.Close()
	if body, _ := io.ReadAll(answer.Body); !strings.Contains(string(body), `"Creature"`) {
		t.Errorf("got %s", body)
	}
	if interrupt(); <-status != exitOK {
		t.Error("an interruption counted as a failure")
	}
}

func TestTheDemosInspectorNeedsATokenBeyondLoopback(t *testing.T) {
	t.Setenv("REPGRAPH_INSPECT_TOKEN", "")
	if got := invoke(t, exitFailed, "demo", "--inspect", ":0").stderr; !strings.Contains(got, "token") {
		t.Errorf("got %s", got)
	}
}
