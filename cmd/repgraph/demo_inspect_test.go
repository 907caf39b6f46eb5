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

// askInspector makes a request as the page does that a link opens.
func askInspector(t *testing.T, client *http.Client, link, path string) string {
	t.Helper()
	check := served{t: t}.check
	page, token, _ := strings.Cut(link, "#token=")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, page+path, nil)
	check(err)
	request.Header.Set("Authorization", "Bearer "+token)
	answer, err := client.Do(request)
	check(err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	check(err)
	return string(body)
}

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

	link := regexp.MustCompile(`http://\S+`).FindString(line)
	if body := askInspector(t, http.DefaultClient, link, "api/overview?world=arena"); !strings.Contains(body, `"Creature"`) {
		t.Errorf("got %s", body)
	}
	interrupt()
	if <-status != exitOK {
		t.Error("an interruption counted as a failure")
	}
}

func TestTheDemosInspectorNeedsATokenBeyondLoopback(t *testing.T) {
	t.Setenv("REPGRAPH_INSPECT_TOKEN", "")
	if got := invoke(t, exitFailed, "demo", "--inspect", ":0").stderr; !strings.Contains(got, "token") {
		t.Errorf("got %s", got)
	}
}
