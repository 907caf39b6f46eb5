package replication

import (
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A gateway's graph takes a view to be complete once it has sent all that is relevant in the mirror.
// But the mirror fills only after a viewer has come, and levels are the game server's to allow.

// pendingLoads counts a client's messages about levels, up to its last load and the last that has been judged.
type pendingLoads struct{ asked, answered uint64 }

func (st *seat) answerLoads(heard uint64) {
	if heard > st.loads.answered {
		st.loads.answered = heard
		st.peer.out.AnswerLoad(heard)
	}
}

// holdView follows a frame. A view that is under way starts again for as long as the gateway may lack a part of it.
func (st *seat) holdView() {
	u, p := st.upstream, st.peer
	first, renewal := p.out.AwaitedViews()
	if !first && !renewal {
		return
	}
	lacks := func(game *gameServer) bool {
		return !game.source.IsLive(relay.WorldKey) || !st.needs.AreMetBy(game.source)
	}
	if st.loads.answered < st.loads.asked || slices.ContainsFunc(u.games, lacks) {
		facts.In(u.server.Graph()).ProlongView(facts.Handle(p.handle), first, renewal)
	}
}
