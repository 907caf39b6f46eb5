package shardsim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// The promises.
const (
	oneWriter = "one writer"
	seamless  = "seamless crossings"
	once      = "once and in order"
	failover  = "failover"
	secrecy   = "secrecy"
	settling  = "convergence"
	soundness = "no errors"
)

// checkWriters follows each frame. A server that has crashed counts until it is dead, as none may take its actors before.
func (r *run) checkWriters() {
	r.writers = map[replication.ID]replication.AnyActor{}
	by := map[replication.ID]*server{}
	for _, s := range r.servers {
		if s.isDead {
			continue
		}
		for _, a := range s.actors() {
			if other := by[a.ID()]; other != nil {
				r.note(oneWriter, "%s and %s both have actor %d", other.name, s.name, a.ID())
			}
			by[a.ID()], r.writers[a.ID()] = s, a
		}
	}
}

// checkWear is for an actor that arrives. Only a death may cost it what the next build has written.
func (s *server) checkWear(a replication.AnyActor, isRestored bool) {
	r := s.run
	for part := range a.Subobjects() {
		g, isNext := nextGears.Of(part)
		switch hasWear := isNext && g.Get().Wear != 0; {
		case s.isDead:
		case isRestored && r.deaths > 0:
			r.worn[part.ID()] = hasWear
		case r.worn[part.ID()] && !hasWear:
			r.note(failover, "gear %d loses its new field on its way to %s", part.ID(), s.name)
		}
	}
}

// checkEnd is for a server that has stopped of its own accord.
func (r *run) checkEnd(s *server, err error) {
	if s.readDeath(); errors.Is(err, replication.ErrFenced) {
		r.reached["fenced"]++
		if !s.isDead || len(r.background) == 0 && !slices.ContainsFunc(r.kinds, func(m mishap) bool { return m.isOutage }) {
			r.note(failover, "%s is fenced for no reason", s.name)
		}
	} else if err != nil && !s.isClosing {
		r.note(soundness, "%s stops: %v", s.name, err)
	}
}

func (p *player) checkReplicas() {
	r := p.run
	pawn := r.writers[p.Pawn().ID()]
	for u := range first.units.Replicas(p.Client) {
		state, writer := u.Get(), r.writers[u.ID()]
		p.checkStamp(u.ID(), state.stamp)
		if veto, ok := p.vetoes[u.ID()]; state.Secret != 0 && state.Owner != p.number || ok && p.isBoundBy(veto) {
			r.note(secrecy, "%s has actor %d as %+v", p.name, u.ID(), state)
		}
		isNear := pawn.Alive() && writer.Alive() && pawn.WorldPosition().Distance(writer.WorldPosition()) < cullDistance*2/3
		if _, known := p.farAt[u.ID()]; !known || !isNear && pawn.Alive() && writer.Alive() {
			p.farAt[u.ID()] = r.now
		}
		if l := r.lives[u.ID()]; isNear && r.isCalm() && state.Version+2 < l.held[len(l.held)-1].n && r.now.Sub(p.farAt[u.ID()]) > time.Second {
			r.note(seamless, "%s has version %d of actor %d, which is at %d", p.name, state.Version, u.ID(), l.held[len(l.held)-1].n)
		}
	}
	for b := range first.banners.Replicas(p.Client) {
		p.checkStamp(b.ID(), b.Get().stamp)
	}
}

// isBoundBy reports whether a veto is for the connection that the player has now.
func (p *player) isBoundBy(veto deed) bool { return p.ends == 0 && !p.hasLeft && veto.counts() }

// checkStamp fails for a step back, and so for a write by a server that the client has seen replaced.
func (p *player) checkStamp(id replication.ID, now stamp) {
	before := p.shown[id]
	if now.isBefore(before) {
		p.run.note(oneWriter, "%s is shown actor %d at %+v after %+v", p.name, id, now, before)
	}
	p.shown[id], p.wentBack = now, p.wentBack || now.Version < before.Version
}

func (p *player) checkLeave(id replication.ID, why graph.Reason) {
	r := p.run
	r.log("%s loses %d: %v", p.name, id, why)
	switch {
	case why == graph.Destroyed && len(r.lives[id].ends) == 0:
		r.note(seamless, "%s is told that actor %d is destroyed, and it is not", p.name, id)
	case why == graph.Relevancy && len(r.lives[id].ends) == 0 && r.now.Sub(p.farAt[id]) > 5*time.Second && !r.hasHadOutage():
		r.note(seamless, "actor %d leaves %s, who is near it", id, p.name)
	}
	delete(p.farAt, id)
	if r.deaths > 0 { // it may come from a server that the gateway does not yet know to be dead
		delete(p.shown, id)
	}
}

func (p *player) checkDisconnect(why error) {
	r := p.run
	r.log("%s is disconnected: %v", p.name, why)
	if len(p.shown)+len(p.heard) > 0 || p.ordered > 0 {
		p.ends++
		r.reached["disconnect"]++
	}
	clear(p.shown)
	if p.ends > 0 && !p.mayBeDisconnected() {
		r.note(failover, "%s is disconnected: %v", p.name, why)
	}
}

// mayBeDisconnected has the causes that the manual gives.
func (p *player) mayBeDisconnected() bool {
	r := p.run
	wasInNoCheckpoint := countOf(p.joins) < len(p.joins)
	mayMeetAnotherBuild := r.build == next && r.hasLostAGateway() && len(p.joins) == 1
	hasDroppedALivingGateway := p.hasLeft && r.happened["gateway pauses"] // and the game has set no grace
	return r.hasRestarted() || wasInNoCheckpoint || mayMeetAnotherBuild || hasDroppedALivingGateway
}

func (p *player) checkCall(n serial) {
	r := p.run
	r.log("%s gets call %d", p.name, n.N)
	c := r.calls[n.N]
	switch {
	case c.to != nil && c.to != p:
		r.note(secrecy, "%s gets call %d, which is for %s", p.name, n.N, c.to.name)
	case p.heard[n.N] && p.ends == 0:
		r.note(once, "%s gets call %d again", p.name, n.N)
	case c.to == nil && n.N < p.lastHeralds[c.server] && p.ends == 0:
		r.note(once, "%s gets call %d after %d", p.name, n.N, p.lastHeralds[c.server])
	case c.to == nil:
		p.lastHeralds[c.server] = n.N
	case c.onActor:
	case p.lastWhisper != nil && n.N < p.lastWhisper.serial && p.lastWhisper.counts() && c.counts():
		r.note(once, "%s gets call %d after %d", p.name, n.N, p.lastWhisper.serial)
	default:
		p.lastWhisper = c
	}
	p.heard[n.N] = true
}

// checkHistory comes last, when it is known which deeds count.
func (r *run) checkHistory() {
	if n := countOf(r.foundings); n != 1 {
		r.fail(failover, "the world was filled %d times", n)
	}
	for _, id := range r.ids {
		r.checkLife(id, r.lives[id])
	}
	for number, m := range r.messages {
		l := r.lives[m.target]
		if n := countOf(m.runs); n > 1 || n == 0 && r.deaths == 0 && len(l.ends) == 0 {
			r.fail(once, "message %d, for actor %d, runs %d times", number, m.target, n)
		}
	}
	for _, c := range r.calls {
		for _, p := range c.audience {
			if !p.heard[c.serial] && r.deaths == 0 && p.ends == 0 && (!c.onActor || !r.hasLostAGateway()) {
				r.fail(once, "%s never gets call %d", p.name, c.serial)
			}
		}
	}
	for _, p := range r.players {
		p.checkHistory()
	}
}

func countOf(deeds []deed) (n int) {
	for _, d := range deeds {
		if d.counts() {
			n++
		}
	}
	return n
}

func (r *run) checkLife(id replication.ID, l *life) {
	var last numbered
	for _, held := range l.held {
		if !held.counts() {
			continue
		}
		if held.n < last.n {
			r.fail(failover, "actor %d goes back to version %d on %s, from %d on %s", id, held.n, held.server.name, last.n, last.server.name)
		}
		last = held
	}
	isThere := r.writers[id].Alive()
	switch i := slices.IndexFunc(l.ends, deed.counts); {
	case i >= 0 && (isThere || last.number > l.ends[i].number):
		r.fail(failover, "actor %d returns after %s has destroyed it", id, l.ends[i].server.name)
	case i < 0 && last.server != nil && !isThere:
		r.fail(failover, "actor %d is lost, after version %d on %s", id, last.n, last.server.name)
	}
}

func (p *player) checkHistory() {
	r := p.run
	isWhole := r.deaths == 0 && p.ends == 0
	var last uint32
	for _, ran := range p.ran {
		if !ran.counts() {
			continue
		}
		if ran.n <= last || isWhole && ran.n != last+1 {
			r.fail(once, "command %d of %s runs after %d, on %s", ran.n, p.name, last, ran.server.name)
		}
		last = ran.n
	}
	switch corrections := p.predicted.Corrections()["Pos"] - p.corrections; {
	case isWhole && (last != p.ordered || len(p.joins) != 1 || p.hasLeft):
		r.fail(once, "%s has joined %d times, and %d of its %d commands have run", p.name, len(p.joins), last, p.ordered)
	case p.ends == 0 && p.wentBack && !p.wasTold, p.wasTold && r.deaths == 0:
		r.fail(failover, "%s has seen a rollback: %v; and has been told of one: %v", p.name, p.wentBack, p.wasTold)
	case r.isCalm() && corrections > 0:
		r.fail(seamless, "%s has had %d corrections", p.name, corrections)
	}
}

// whatIsAmiss returns how the world differs from one that has settled, or "".
func (r *run) whatIsAmiss() string {
	var m cellmap.Map
	if !r.stored(cellmap.MapKey, &m) || len(m.Dead) > 0 || len(m.Members) != len(r.staying()) {
		return fmt.Sprintf("the map has %d members and %d dead, and %d servers stay", len(m.Members), len(m.Dead), len(r.staying()))
	}
	for _, s := range r.servers {
		if amiss := s.whatIsAmiss(&m); amiss != "" {
			return s.name + " " + amiss
		}
	}
	for _, p := range r.players {
		if amiss := p.whatIsAmiss(); amiss != "" {
			return p.name + " " + amiss
		}
	}
	return ""
}

func (s *server) whatIsAmiss(m *cellmap.Map) string {
	const margin = cellSide / 4
	switch {
	case s.hasEnded:
		return ""
	case m.Member(s.id) == nil || s.isDraining || s.build != s.run.build:
		return "has not stopped"
	}
	isNear := func(at spatial.Vec3, distance float64) bool {
		return slices.ContainsFunc(slices.Collect(m.Grid.Around(at.X, at.Y, distance)), func(cell int) bool { return m.Owners[cell] == m.Member(s.id).Number })
	}
	for _, ref := range s.run.units {
		id := ref.ID()
		truth, exists := unitOf(s.run.writers[id])
		a, _ := s.Actor(id)
		here, has := unitOf(a)
		switch {
		case has && !exists:
			return fmt.Sprintf("has a ghost of %d, which is gone", id)
		case !exists:
		case has && here.Get().stamp != truth.Get().stamp:
			return fmt.Sprintf("has a ghost of %d at %+v, which is at %+v", id, here.Get().stamp, truth.Get().stamp)
		case !has && isNear(truth.WorldPosition(), cullDistance):
			return fmt.Sprintf("has no ghost of %d", id)
		case here == truth && truth.Get().Owner == 0 && !isNear(truth.WorldPosition(), margin):
			return fmt.Sprintf("keeps %d, which is in another's cell", id)
		}
	}
	return ""
}

func (p *player) whatIsAmiss() string {
	r := p.run
	var conns []*replication.Conn
	for _, s := range r.staying() {
		conns = append(conns, slices.DeleteFunc(slices.Collect(s.Conns()), func(c *replication.Conn) bool { return r.playerOf(c) != p })...)
	}
	switch {
	case len(conns) != 1 || conns[0].Away() || !p.Connected() || p.Away():
		return fmt.Sprintf("has %d connections; connected %v, away %v", len(conns), p.Connected(), p.Away())
	case p.Pawn().ID() != conns[0].Pawn().ID() || !conns[0].Pawn().Alive():
		return fmt.Sprintf("has the pawn %d, and should have %d", p.Pawn().ID(), conns[0].Pawn().ID())
	case p.asked > 0:
		return "waits for an answer"
	}
	for _, id := range r.ids {
		if amiss := p.whatIsAmissWith(id, conns[0]); amiss != "" {
			return amiss
		}
	}
	return ""
}

func (p *player) whatIsAmissWith(id replication.ID, conn *replication.Conn) string {
	truth := p.run.writers[id]
	replica, has := p.Replica(id)
	u, isUnit := unitOf(truth)
	_, wasVetoed := p.vetoes[cmp.Or(truth.Carrier().ID(), id)]
	switch isDue := !isUnit || u.WorldPosition().Distance(conn.Pawn().WorldPosition()) < cullDistance-1; {
	case !truth.Alive() && has:
		return fmt.Sprintf("has %d, which is gone", id)
	case truth.Alive() && isDue && !has && !wasVetoed:
		return fmt.Sprintf("lacks %d", id)
	case !isUnit || !isDue || !has:
		return ""
	}
	shown, _ := first.units.ReplicaOf(replica)
	want, parts := u.Get(), 0
	if want.Course = (spatial.Vec3{}); u.Owner() != conn {
		want.Secret = 0
	}
	for range u.Subobjects() {
		parts++
	}
	for part := range replica.Subobjects() {
		if g, _ := gears.ReplicaOf(part); g.Get().Version == want.Version {
			parts--
		}
	}
	if shown.Get() != want || parts != 0 {
		return fmt.Sprintf("has %d as %+v, and should have %+v; %d parts differ", id, shown.Get(), want, parts)
	}
	return ""
}

func (r *run) hasRestarted() bool {
	var m cellmap.Map
	return r.stored(cellmap.MapKey, &m) && m.Era > 1 || !slices.ContainsFunc(r.staying(), func(s *server) bool { return s.isPlaying })
}
