package sim

import (
	"errors"
	"fmt"
	"strings"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// A mishap is what the game's code panics with, on purpose.
type mishap struct{ in string }

func (m *mishap) Error() string { return "a mishap in " + m.in }

// mishaps are the game's deliberate mistakes that the engine has yet to deal with.
type mishaps struct {
	unreported int // panics
	tasks      int // given to Do, and not run
	unmarked   map[replication.ID]*actor
}

func (r *run) newMishap(in string) *mishap {
	r.reach("panic in " + in)
	r.mishaps.unreported++
	return &mishap{in}
}

// mayPanic is the last thing that each of the server's hooks and handlers does.
func (r *run) mayPanic(in string) {
	if r.has(Panics) && r.chance(0.15) {
		panic(r.newMishap(in))
	}
}

// predicate is that of filters. It lets a replay have all.
func (r *run) predicate(_ *graph.Graph, conn graph.Conn, a graph.Actor) bool {
	c := r.server.ConnOf(conn)
	return c == nil || r.askFog(r.fog, c.Data.(*session), r.byHandle[a])
}

// askFog panics in place of some of its noes.
func (r *run) askFog(fog uint64, s *session, a *actor) bool {
	allowed := allows(fog, s, a)
	if !allowed && r.has(Panics) && !r.healing && mix(r.frame, uint64(a.index))>>32%16 == 0 {
		panic(r.newMishap("a predicate"))
	}
	return allowed
}

func (r *run) giveTasks(*actor, *session) bool {
	for range 3 {
		r.mishaps.tasks++
		r.server.Do(func() {
			r.mishaps.tasks--
			r.mayPanic("a task")
		})
	}
	return true
}

// mayPanic is the last thing that each of a client's callbacks does.
func (p *player) mayPanic() {
	if !p.has(Panics) || p.isRecordable() || !p.chance(0.03) {
		return
	}
	m := p.newMishap("a client's callback")
	if p.thrown == nil {
		p.thrown = m
	}
	panic(m)
}

// survive makes a call on the client, which must pass on its first callback's panic.
func (p *player) survive(call func()) {
	defer func() {
		value, thrown := recover(), p.thrown
		p.thrown = nil
		p.stopIfFailed()
		switch m, deliberate := value.(*mishap); {
		case value != nil && !deliberate:
			panic(value)
		case m != thrown:
			p.fail(soundness, "%v panics with %v, and its first callback to panic did with %v", p.session, m, thrown)
		}
	}()
	call()
}

// writeUnmarked writes to an actor without Edit. It takes one that nothing else
// will have committed, so only the server's own search can find the write.
func (r *run) writeUnmarked() {
	a := pickIf(r.dice, r.actors, func(a *actor) bool {
		return a.class == r.walkers && a.usable() && a.owningSession() == nil && a.ownerActor == nil && a.sharedWith == 0
	})
	if a != nil {
		r.log("%v: it is written without Edit", a)
		a.state.Addr().Interface().(*walker).Mana++
		r.mishaps.unmarked = map[replication.ID]*actor{a.id: a}
	}
}

// onFault takes the faults of the server and of every client.
func (r *run) onFault(err error) {
	fault, _ := errors.AsType[*replication.Fault](err)
	if _, deliberate := errors.AsType[*mishap](err); deliberate && strings.Contains(err.Error(), "checks/sim.") {
		r.mishaps.unreported--
	} else if omitted := omittedPanics(err); omitted > 0 {
		r.mishaps.unreported -= omitted
	} else if errors.Is(err, replication.ErrUnmarked) && r.mishaps.unmarked[fault.ID] != nil {
		r.reach("unmarked write found")
		r.mishaps.unmarked[fault.ID].written = true // it goes out in the next frame
		delete(r.mishaps.unmarked, fault.ID)
	} else {
		r.note(soundness, "%v", err)
	}
}

// omittedPanics returns how many the graph's last fault of a frame stands for, if
// that is what an error is.
func omittedPanics(err error) (n int) {
	if _, err := fmt.Sscanf(err.Error(), "%d more panics", &n); err != nil {
		return 0
	}
	return n
}
