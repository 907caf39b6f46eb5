package replication_test

import (
	"fmt"
	"testing"

	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/replication"
)

func TestUpdatesStayTrueAroundTheFrameInWhichMemoryIsGivenBack(t *testing.T) {
	w := newWorld(t, "")
	c := w.join(here)
	pair := [2]replication.Actor[Player]{players.Spawn(w.server, Player{}), players.Spawn(w.server, Player{})}
	for _, player := range pair {
		must(t, player.SetOwner(c.conn))
	}
	w.settle()

	for frame := range scratch.Interval + 2 {
		for _, player := range pair {
			player.Edit().Pos.X += 0.25
		}
		pair[frame%2].Edit().Diary = fmt.Sprint(frame)
		w.step(1)

		for _, player := range pair {
			want(t, "the replica", replicaOf(c, player).Get(), player.Get())
		}
	}
}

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
