package send

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// lagVotes counts connections by how old their baselines are. The last counts all that are older.
type lagVotes [40]int32

// voteOnLag takes the older baseline of two of a connection's updates as typical, since any
// one may be of an actor that has just set off.
func (w *worker) voteOnLag(c *Conn, updates []graph.Update) {
	var lag uint64
	for _, i := range [...]int{0, len(updates) / 2} {
		if number := updates[i].Channel; int(number) < len(c.channels) {
			lag = max(lag, w.sender.frame-c.roughBaseline(number))
		}
	}
	w.lags[min(lag, uint64(len(w.lags)-1))]++
}

// ElectLag counts the last frame's votes. The result does not depend on the number of workers.
func (s *Sender) ElectLag() store.Lag {
	var (
		votes      lagVotes
		total, sum int32
	)
	for _, w := range s.workers {
		for lag, n := range w.lags {
			votes[lag], total, sum = votes[lag]+n, total+n, sum+int32(lag)*n
		}
		w.lags = lagVotes{}
	}
	if total == 0 {
		return s.lag
	}
	s.lag = store.Lag{Mean: uint64(max(sum/total, 1))}
	if most := slices.Max(votes[:]); 3*most > total {
		s.lag.Usual = uint64(slices.Index(votes[:], most))
	}
	return s.lag
}
