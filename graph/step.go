package graph

import (
	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/internal/scratch"
)

// Step plans one frame, and calls send with the plan of each connection, even
// an empty one. With several workers, send runs for several connections at
// once. It may call the methods that only read an actor and, for the plan's own
// connection, those that only read it, [Graph.Lost] and [Graph.Release].
// Called from within a step or an event, Step does nothing.
//
// If send panics, that plan's leaves, enters and updates are planned again. The
// frame is finished, [Graph.OnFault] gets the stack, and then Step panics with
// the same value.
func (g *Graph) Step(send func(*Plan)) {
	if g.busy || g.nested > 0 {
		return
	}
	g.nested++
	g.begin(PhasePrepare)
	g.takeTurns()
	g.fileMoves()
	if g.isMassMove() {
		g.suspendJumpers()
	}
	g.prepareNodes()
	g.followRemoteViewers()
	g.reviewPawns()
	g.listPawnsCarriers()
	g.publishDue()
	g.regatherAreas()
	g.admitJoins()
	g.resumeSome()
	g.sortConns()
	g.fileMoves() // those that the nodes have made

	g.begin(PhaseConnections)
	g.busy = true
	if g.filters > 0 {
		g.askFilters()
		g.reviewFilteredRiders()
	}
	sendPanic := g.pool.serve(len(g.order), send)
	g.busy = false

	g.registerSubscribers()
	g.reportSightings()
	g.changes.touched.reset()
	g.changes.clearAlerts(g.frame)
	g.changes.called = scratch.Emptied(g.changes.called, g.frame)
	g.tidyConns()
	g.frame++
	g.waitWorth += g.config.Weights.Wait
	g.freeDestroyed()
	g.finishTearOffs()
	g.nested--
	g.begin(PhaseIdle)
	g.reportFaults()
	if sendPanic != nil {
		panic(sendPanic)
	}
}

// frameChanges holds what has happened since the last step.
type frameChanges struct {
	touched touchedBlocks
	moves   movedBlocks
	// alerted holds the actors whose channels may have to close, even on
	// connections that no longer have them in range.
	alerted   bitmap.Bitmap
	alerts    []Actor
	tornOff   []Actor
	destroyed []Actor
	withdrawn actorSet // of those
	called    []Actor
	// openingCall says that a call to all may open channels.
	openingCall bool
}

// alert has every connection that has a channel for the actor, but no list that
// holds it, look again at whether that channel should stay.
func (g *Graph) alert(a Actor) {
	if g.changes.alerted.Contains(a.Index) {
		return
	}
	g.changes.alerted.Set(a.Index)
	g.changes.alerts = append(g.changes.alerts, a)
	if x := g.details[a.Index].extras; x != nil {
		for _, subscriber := range x.subscribers {
			if c := g.conn(subscriber); c != nil {
				c.notify(notice{kind: noticeAlert, actor: a})
			}
		}
		x.subscribers = x.subscribers[:0] // those that still keep it register again
	}
}

func (f *frameChanges) clearAlerts(frame Frame) {
	for _, a := range f.alerts {
		f.alerted.Remove(a.Index)
	}
	f.alerts = scratch.Emptied(f.alerts, frame)
}
