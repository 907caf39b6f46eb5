package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func TestTheClockStartsThoughAllThatComesIsReliable(t *testing.T) {
	for name, send := range map[string]func(*world) error{
		"a call on no actor": func(w *world) error { return bangs.ToAll(w.server, Bang{}) },
		"a snapshot":         func(w *world) error { return footfalls.ToAll(striders.Spawn(w.server, Strider{}), Bang{}) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorldWith(t, track, replication.ServerConfig{Workers: 1})
			c, drawn := w.join(here), false
			bangs.HandleDrawn(c.Client, func(Bang) { drawn = true })
			footfalls.HandleDrawn(c.Client, func(replication.Replica[Strider], Bang) { drawn = true })
			must(t, send(w))
			w.step(2)
			wantBetween(t, "the clock's error", c.Time()-w.server.Time(), -2*frameTime, 2*frameTime)
			wantBetween(t, "the client's frame", c.Frame(), 1, w.server.Frame())
			wantBetween(t, "frames until the call is drawn", w.until("the call is drawn", func() bool { return drawn }), 0, 4)
		})
	}
}
