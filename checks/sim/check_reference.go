package sim

import (
	"maps"

	"github.com/repgraph/repgraph/replication"
)

func linkOf(replica replication.AnyReplica, o *object) replication.ID {
	return replication.ID(stateOf(replica).Field(o.class.link).Uint())
}

// onLink is the notification of a replica's reference.
func (p *player) onLink(replica replication.AnyReplica) {
	if known, entered := p.entered[replica]; entered && known == nil && p.objects[replica.ID()].isDetached() {
		return // it has entered for a call, with its last state
	}
	st, known := p.stayOf(replica, "notification"), p.entered[replica]
	id := linkOf(replica, known)
	p.notified[replica] = id
	if _, resolves := p.client.Replica(id); id != 0 && !resolves {
		p.fail(references, "%v: %v is notified of a reference to %d, which does not resolve", st, known, id)
	}
	p.reach("reference notified")
}

func (p *player) forgetLinksTo(target replication.AnyReplica) {
	if !p.has(References) || target.Present() { // a placed one still resolves
		return
	}
	maps.DeleteFunc(p.notified, func(_ replication.AnyReplica, id replication.ID) bool { return id == target.ID() })
}

// checkReferences checks that each resolves exactly while its target is there,
// and has by then been notified.
func (p *player) checkReferences() {
	for replica := range p.client.Replicas() {
		known := p.entered[replica]
		if known == nil {
			p.fail(lifecycle, "%v has %s %d, and was told of no enter", p.session, replica.Class(), replica.ID())
		}
		if known.class.link < 0 {
			continue
		}
		id := linkOf(replica, known)
		target := p.objects[id]
		if target == nil {
			continue
		}
		found, resolves := p.client.Replica(id)
		st, spot := p.session.stay(target.actor), target.actor.spot
		isActor := target.parent == nil
		// A later actor of a name has its copy only once the one before has left, and
		// a late copy waits for the server's word. One that has left with the last connection waits for the next frame.
		standing := isActor && p.standsFor(target.actor) && len(spot.actors) == 1 && !p.copies[spot].late && !p.redialled
		switch {
		case !resolves && isActor && (st.entered || standing && !p.has(Deferred)):
			p.fail(references, "%v: the reference to it in %v does not resolve", st, known)
		case resolves && p.entered[found] == nil && spot == nil:
			p.fail(references, "%v: the reference to %v in %v resolves, though it is absent", st, target, known)
		case resolves && p.notified[replica] != id:
			p.fail(references, "%v: the reference to %v in %v resolves, and was not notified", st, target, known)
		}
	}
}

// referenceDivergence finds a reference that leads to a destroyed actor, or does
// not lead to a placed one.
func (p *player) referenceDivergence() *Violation {
	for replica := range p.client.Replicas() {
		known := p.entered[replica]
		if known == nil || known.class.link < 0 {
			continue
		}
		target := p.objects[linkOf(replica, known)]
		if target == nil || target.parent != nil {
			continue
		}
		st := p.session.stay(target.actor)
		if _, resolves := p.client.Replica(target.id); resolves && st.actor.doomed || !resolves && p.standsFor(st.actor) {
			return p.violation(references, "%v: the reference to it in %v is wrong for good; that it resolves is %v", st, known, resolves)
		}
	}
	return nil
}
