package clustered

import (
	"testing"
	"time"

	"github.com/repgraph/repgraph/rewind"
)

func TestAGameServerRewindsToWhatAClientBehindAGatewayDrew(t *testing.T) {
	w := newWorld(t, "classes: {Unit: {period_frames: 6}}")
	history, err := rewind.New(w.server, units, rewind.Config{})
	w.must(err)
	c, orc := w.join(w.addGateway(), 0), w.spawn("orc", 10)
	w.settle()
	shown, _ := orc.Ref().Replica(c.Client)
	for range 90 {
		orc.Edit().Pos.X += 0.2
		w.step()
		shown.Smooth()
	}
	seen, _ := history.Of(orc, c.conn, c.DrawnTime())
	if lag := c.DrawnTime() - shown.DrawnTime(); lag < 200*time.Millisecond || seen.Pos.Distance(shown.Smooth().Pos) > 0.05 {
		t.Errorf("the client draws it at %v with a lag of %v, and the history has %v", shown.Smooth().Pos, lag, seen.Pos)
	}
}
