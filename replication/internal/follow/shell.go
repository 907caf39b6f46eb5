package follow

import (
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// An actor that no feed has is out of every player's range, and most are simply withdrawn. But a
// client may keep one, or have it for very many close frames. That stays as a shell: nothing brings
// it to anyone, and the world's feed tells of its end and its vetoes. It goes once no client has it.

// shells finds those, by looking at what a few connections hold in each frame.
type shells struct {
	fresh    []*actor // they have become shells since the round began
	suspects []*actor // they were shells when it began
	held     map[graph.Actor]bool
	conns    []graph.Conn // still to look at
	share    int          // of those, in each frame
}

const roundFrames = 256

// letGoIfUnheld reports false if that must wait for a later frame.
func (f *Follower) letGoIfUnheld(a *actor) (done bool) {
	switch {
	case a.o == nil || len(a.holds) > 0 || a.isShell || a.source == nil:
	case f.awaitsStep(a.o):
		return false
	default:
		f.letGo(a)
	}
	return true
}

// awaitsStep reports whether the step has yet to say who gets the calls or the tear-off of an actor or of its
// riders. Without its carrier, a rider would be judged as if it stood by itself.
func (f *Follower) awaitsStep(o *store.Object) bool {
	return o.HasCalls() || facts.In(f.graph).IsTearingOff(facts.Handle(o.Handle())) || slices.ContainsFunc(o.Riders(), f.awaitsStep)
}

func (f *Follower) letGo(a *actor) {
	handle := facts.Handle(a.o.Handle())
	if f.keepsGhosts || !facts.In(f.graph).StaysHeld(handle, int(relay.LingerFrames(f.graph.TickRate()))-2) {
		f.withdraw(a)
		return
	}
	a.isShell, f.shells.fresh = true, append(f.shells.fresh, a)
	a.mirror.Reset() // its struct may yet be changed here, as it gets off a carrier
	facts.In(f.graph).Park(handle, true)
	f.relink(a)
}

// wake is for an actor that a feed has.
func (f *Follower) wake(a *actor) {
	if a.isShell {
		a.isShell = false
		facts.In(f.graph).Park(facts.Handle(a.o.Handle()), false)
		f.relink(a)
		f.relinkNaming(name{actor: a.o.ID()})
		if f.shells.held != nil {
			f.shells.held[a.inGraph()] = true // it may be held again by a connection that has had its look
		}
	}
}

func (f *Follower) withdraw(a *actor) {
	a.o.LeaveSite()
	facts.In(f.graph).Withdraw(facts.Handle(a.o.Handle()))
	f.remove(a)
}

func (f *Follower) sweepShells() {
	s := &f.shells
	if s.suspects == nil {
		if len(s.fresh) == 0 || f.world.Frame()%roundFrames != 0 {
			return
		}
		s.suspects, s.fresh, s.held = s.fresh, nil, map[graph.Actor]bool{}
		s.conns = slices.Collect(f.graph.Conns())
		s.share = len(s.conns)/(roundFrames/2) + 1
	}
	share := min(s.share, len(s.conns))
	for _, conn := range s.conns[:share] {
		for handle, status := range f.graph.Held(conn) {
			if status != graph.StatusOpen {
				s.held[handle] = true
			}
		}
	}
	if s.conns = s.conns[share:]; len(s.conns) == 0 {
		f.endRound()
	}
}

func (f *Follower) endRound() {
	s := &f.shells
	listed := map[*actor]bool{}
	for _, a := range s.fresh {
		listed[a] = true
	}
	for _, a := range s.suspects {
		switch {
		case !a.isShell || listed[a]:
		case s.held[a.inGraph()]:
			listed[a], s.fresh = true, append(s.fresh, a)
		default:
			f.withdraw(a)
		}
	}
	s.suspects, s.held = nil, nil
}
