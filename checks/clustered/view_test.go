package clustered

import (
	"fmt"
	"testing"
	"time"

	"github.com/repgraph/repgraph/replication"
)

// newSlowWorld returns one in which a gateway waits many frames for each feed that it asks for.
func newSlowWorld(t *testing.T) (*world, *gateway) {
	t.Helper()
	w := newWorld(t, "")
	g := w.addGateway()
	g.port.Latency, w.port.Latency = 150*time.Millisecond, 150*time.Millisecond
	w.server.OnJoin(func(c *replication.Conn) { c.Possess(w.spawn("pawn", 0)) })
	return w, g
}

func (c *client) logViews() {
	c.OnViewChange(func(complete bool) { c.events = append(c.events, fmt.Sprint("view ", complete)) })
}

func TestAFirstViewWaitsForItsGatewaysMirror(t *testing.T) {
	w, g := newSlowWorld(t)
	w.spawn("orc", 10)
	c, _ := w.dial(g)
	c.logViews()
	w.until("the view is complete", c.Complete)
	w.want(c, "enter pawn", "enter orc", "view true")
}

func TestARenewedViewWaitsForItsGatewaysMirror(t *testing.T) {
	causes := map[string]func(w *world, c *client, conn *replication.Conn){
		"a jump": func(w *world, _ *client, conn *replication.Conn) {
			w.spawn("orc", 9000)
			units.Pawn(conn).Edit().Pos = at(9000)
		},
		"a scope": func(w *world, _ *client, conn *replication.Conn) {
			w.must(w.spawn("orc", 10).SetScope(3))
			w.must(conn.SetScope(3))
		},
		"a level": func(w *world, c *client, _ *replication.Conn) {
			w.must(w.spawn("orc", 10).SetLevel("cave"))
			w.must(c.LoadLevel("cave"))
		},
		"RenewView": func(w *world, _ *client, conn *replication.Conn) {
			w.must(conn.RenewView())
			w.spawn("orc", 10)
		},
	}
	for name, cause := range causes {
		t.Run(name, func(t *testing.T) {
			w, g := newSlowWorld(t)
			c, _ := w.dial(g)
			w.until("the view is complete", c.Complete)
			c.events = nil
			for conn := range w.server.Conns() {
				cause(w, c, conn)
			}
			w.until("the view is being renewed", func() bool { return !c.ViewComplete() })
			w.until("the view is complete again", c.ViewComplete)
			w.want(c, "enter orc")
		})
	}
}

func TestAViewIsCompleteAgainAfterALevelIsRefused(t *testing.T) {
	w, g := newSlowWorld(t)
	w.server.AllowLevel(func(*replication.Conn, string) bool { return false })
	c, _ := w.dial(g)
	w.until("the view is complete", c.Complete)
	c.events = nil
	c.logViews()
	c.OnLevelRefused(func(level string) { c.events = append(c.events, "refused "+level) })
	w.must(c.LoadLevel("cave"))
	w.play(30)
	w.want(c, "view false", "refused cave", "view true")
}
