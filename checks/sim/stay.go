package sim

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// A stay is one actor on one session: all that the client may be told of it, and
// how far through that it has come. A client can skip any part, but never go back.
type stay struct {
	session *session
	actor   *actor

	stayFacts

	// The oracle works these out.
	reached, relevant bool
	withheld          bool   // it is relevant only by rules that have been replaced
	since             uint64 // when relevant last changed
	open, kept        bool   // the server may have a channel open, or have left a copy
	views             []view
	exits             []exit
	calls             mailbox
	owesLastState     bool // it was torn off while relevant
	unownedAt         uint64
	// status is what the graph says. Which actors wait for a budget or a channel is
	// its choice, so the oracle takes its word for that, and for nothing else.
	status graph.Status
	// Behind a gateway, it may be late, or be unsure to be there for a frame that ends it.
	lateSince uint64
	unsure    bool

	// The client's callbacks set these.
	replica   replication.AnyReplica
	entered   bool
	at        int // the earliest view that it can be showing
	nextExit  int
	changedAt [2]uint64 // its last two changes, the later first
}

// stayFacts are what the game sets for a stay.
type stayFacts struct {
	hidden, added    bool
	settings         []setting
	hiddenAsMemberOf groupSet // that have since been removed
}

func (st *stay) String() string { return fmt.Sprintf("%v on %v", st.actor, st.session) }

// An exit is a frame in which the server may end a stay, or leave a stale copy.
type exit struct {
	frame  uint64
	reason replication.Reason
	kept   bool
}

// advance takes a stay through the frame.
func (r *run) advance(st *stay) {
	a, known := st.actor, st.open || st.kept
	// Until its turn to join, the graph need not follow what is relevant to a
	// session. Its calls and tear-offs are owed all the same.
	unfollowed := !st.session.admitted && st.status == graph.StatusAbsent && !known
	if relevant := st.reached && !a.tearing && !unfollowed; relevant != st.relevant {
		st.relevant, st.since = relevant, r.frame
		r.log("%v: relevant is %v", st, relevant)
	}
	switch {
	case st.relevant:
		wasWithheld := st.withheld
		st.withheld = r.withholds(st)
		if st.withheld {
			r.reach("actor withheld")
		} else {
			r.show(st, st.since == r.frame || wasWithheld)
		}
		if st.status != graph.StatusWaiting {
			st.open, st.kept = true, false
		}
	case !known && !st.reached:
	case unfollowed && !a.tearing:
		r.show(st, true)
	case a.dead:
		r.exit(st, replication.Destroyed, false)
	case veto(st) != 0:
		r.exit(st, veto(st), false)
	case a.tearing:
		r.show(st, true)
		st.owesLastState = st.reached && !st.unsure
		r.exit(st, replication.TornOff, false)
	case st.open:
		if set := r.settingsOn(st); int(r.frame-st.since)+1 >= set.closeFrames {
			r.exit(st, replication.Relevancy, set.keep)
		}
	}
}

func (r *run) exit(st *stay, reason replication.Reason, kept bool) {
	r.log("%v: it is due to leave for %v; kept is %v", st, reason, kept)
	st.exits = append(st.exits, exit{r.frame, reason, kept})
	st.open, st.kept = false, kept
}
