package browsertest

import (
	"maps"
	"slices"
	"testing"
	"time"
)

// patience is how long one action may take, on a busy machine.
const patience = 60 * time.Second

// A Browser is a running browser, which ends with the test that started it.
type Browser struct{ session *session }

// Tests are named as the sentences that they prove.
type Tests map[string]func(*testing.T, *Browser)

// Run runs each test in each browser. A browser starts only once, since that
// takes longer than most tests.
func Run(t *testing.T, tests Tests) {
	for _, kind := range []struct {
		name  string
		start func(testing.TB) *Browser
	}{{"Chromium", Chromium}, {"Firefox", Firefox}} {
		t.Run(kind.name, func(t *testing.T) {
			browser := kind.start(t)
			for _, name := range slices.Sorted(maps.Keys(tests)) {
				t.Run(name, func(t *testing.T) { tests[name](t, browser) })
			}
		})
	}
}

// newBrowser starts a session, and has it report all that [Tab.Errors] returns.
func newBrowser(t testing.TB, url string, capabilities object) *Browser {
	t.Helper()
	s := dial(t, url)
	s.call(t, "session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil)
	t.Cleanup(func() { _, _ = s.exchange("browser.close", object{}) }) // it may close before it answers
	s.call(t, "session.subscribe", object{"events": []string{"log.entryAdded", "network.responseCompleted"}}, nil)
	s.call(t, "script.addPreloadScript", object{"functionDeclaration": `() => addEventListener("securitypolicyviolation",
		(event) => console.error("refused by " + event.violatedDirective + ": " + event.blockedURI))`}, nil)
	return &Browser{s}
}
