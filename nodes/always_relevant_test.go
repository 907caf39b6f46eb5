package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/nodes"
)

func TestAlwaysRelevantReachesEveryoneButTheVetoed(t *testing.T) {
	w := newWorld(t)
	w.use(nodes.NewAlwaysRelevant(w.Graph))
	far, blind, vetoed, match := w.join(at(1e6, 0)), w.join(), w.join(), w.spawn(at(0, 0))
	w.ok(w.SetHidden(match, vetoed.conn, true))
	w.step()
	far.wantHolds(match)
	blind.wantHolds(match)
	vetoed.wantHolds()
}
