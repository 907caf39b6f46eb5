package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/replication"
)

func TestActorsArriveAgainAfterThePeakOfTheirClassIsGivenBack(t *testing.T) {
	w := newWorld(t, "")
	c, first := w.join(here), doors.Spawn(w.server, Door{})
	for range 2 {
		peak := make([]replication.Actor[Door], 1500)
		for i := range peak {
			peak[i] = doors.Spawn(w.server, Door{Open: i%3 == 0})
			must(t, peak[i].SetKey(i))
		}
		first.Edit().Pos.X++
		w.settle()
		wantInSync(c, first)
		for _, door := range peak {
			wantInSync(c, door)
			door.Destroy()
		}
		w.step(2 * scratch.Interval)
	}
}
