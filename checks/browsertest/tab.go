package browsertest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A Tab is a page. Its methods fail the test on an error.
type Tab struct {
	t       testing.TB
	session *session
	context string
}

// Open loads a page, 1440 by 900 pixels, in a tab that closes with the test.
func (b *Browser) Open(t testing.TB, url string) *Tab {
	t.Helper()
	var created struct{ Context string }
	b.session.call(t, "browsingContext.create", object{"type": "tab"}, &created)
	tab := &Tab{t, b.session, created.Context}
	t.Cleanup(func() { tab.call("browsingContext.close", object{}, nil) })
	tab.Resize(1440, 900)
	tab.call("browsingContext.navigate", object{"url": url, "wait": "complete"}, nil)
	return tab
}

func (tab *Tab) call(method string, params object, result any) {
	tab.t.Helper()
	params["context"] = tab.context
	tab.session.call(tab.t, method, params, result)
}

// Resize sets the size of the page, in CSS pixels.
func (tab *Tab) Resize(width, height int) {
	tab.t.Helper()
	tab.call("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}}, nil)
}

// Errors returns the page's uncaught exceptions, console errors, breaches of its
// Content Security Policy and responses with a failing status, so far.
func (tab *Tab) Errors() []string {
	tab.t.Helper()
	Eval[bool](tab, "true") // takes in the events up to now
	return slices.Clone(tab.session.errors[tab.context])
}

// WaitFor waits until a JavaScript expression is truthy.
func (tab *Tab) WaitFor(expression string) {
	tab.t.Helper()
	deadline := time.Now().Add(patience)
	for !Eval[bool](tab, "Boolean("+expression+")") {
		if time.Now().After(deadline) {
			tab.Screenshot("failure")
			tab.t.Fatalf("never true: %s\npage: %.2000s\nerrors: %q", expression, Eval[string](tab, "document.body.innerText"), tab.Errors())
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// Eval returns the value of a JavaScript expression, or of the promise it gives.
func Eval[T any](tab *Tab, expression string) (value T) {
	tab.t.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	tab.session.call(tab.t, "script.evaluate", object{
		"expression": "Promise.resolve(" + expression + ").then(JSON.stringify)", "awaitPromise": true, "target": object{"context": tab.context},
	}, &answer)
	if answer.ExceptionDetails != nil {
		tab.t.Fatalf("%s\nthrew %s\nerrors: %q", expression, answer.ExceptionDetails.Text, tab.session.errors[tab.context])
	}
	if err := json.Unmarshal([]byte(answer.Result.Value), &value); err != nil {
		tab.t.Fatalf("%s\ngave %q: %v", expression, answer.Result.Value, err)
	}
	return value
}

// Screenshot saves the page in the directory that REPGRAPH_SCREENSHOTS names, if any.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	dir := os.Getenv("REPGRAPH_SCREENSHOTS")
	if dir == "" {
		return
	}
	var image struct{ Data []byte }
	tab.call("browsingContext.captureScreenshot", object{}, &image)
	file := strings.ReplaceAll(tab.t.Name(), "/", "-") + "-" + name + ".png"
	if err := os.WriteFile(filepath.Join(dir, file), image.Data, 0o600); err != nil {
		tab.t.Error(err)
	}
}
