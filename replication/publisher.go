package replication

import (
	"errors"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/spatial"
)

// A publisher keeps the driver and the store in agreement. It tells the driver of
// each actor's spawn, commits and destruction, and tells the store what the game
// has done to the driver directly.
type publisher struct {
	world    *store.World
	driver   *driver
	log      *fault.Reporter
	disabled fastpath.Set

	moves    []graph.Move             // room for a batch
	refused  map[graph.Actor]struct{} // the driver will not take their positions, and that has been reported
	mounting *store.Object            // the rider that mount is seating
}

func inDriver(o *store.Object) graph.Actor { return graph.Actor(o.Handle()) }

func (p *publisher) reportOn(o *store.Object, err error) {
	if err != nil {
		p.log.Report(o.Fault("", err))
	}
}

// spawn makes an actor of a new object. It reports a fault and returns false if it cannot.
func (p *publisher) spawn(o *store.Object, at *wire.Placement) bool {
	if !p.world.Spawn(o, at) {
		return false
	}
	a, err := p.driver.Spawn(o.Class().Def().Name, o.Position())
	if err != nil {
		return p.world.Abandon(o, err)
	}
	p.world.Bind(o, store.Handle(a))
	if at != nil && at.Level != "" {
		p.reportOn(o, p.driver.SetLevel(a, at.Level))
	}
	return true
}

func (p *publisher) destroy(o *store.Object) {
	defer p.log.Release(p.log.Hold())
	p.destroyInStore(o)
	// An actor with calls to deliver stays with the driver for one more step.
	if o.Class().Def().Subobject || o.HasCalls() {
		return
	}
	if to, moved := p.world.LastMove(o); moved {
		_ = p.driver.Move(inDriver(o), to) // if refused, it ends where it was
	}
	p.destroyInDriver(o)
}

func (p *publisher) destroyInStore(o *store.Object) {
	p.dropRiders(o)
	p.vacate(o)
	delete(p.refused, inDriver(o))
	p.world.Destroy(o)
}

// vacate is for an actor that stops replicating. If it is placed, it leaves a tombstone.
func (p *publisher) vacate(o *store.Object) {
	if o.HoldsSite() {
		p.world.Vacate(o, p.driver.actorReach(inDriver(o)))
	}
}

func (p *publisher) destroyInDriver(o *store.Object) {
	if !o.IsRemoved() && p.driver.Destroy(inDriver(o)) == nil {
		o.NoteRemoved()
	}
}

// call keeps a call on an object, and has the driver's next step say whom it reaches.
func (p *publisher) call(o *store.Object, call store.AddressedCall) (err error) {
	def, root, to := call.Def, o.Root(), call.To
	opens := def.Reliable || def.Target.OpenOnMulticast || root.Class().Def().OpenOnMulticast || root.IsNewborn()
	if to == nil {
		err = p.driver.Call(inDriver(root), graph.Conn{}, opens)
	}
	for _, conn := range to {
		err = errors.Join(err, p.driver.Call(inDriver(root), graph.Conn(conn), opens))
	}
	if err == nil {
		o.AddCall(call)
	}
	return err
}

// commit has the store find what the game changed in this frame, and tells the
// driver.
func (p *publisher) commit(lag store.Lag, packetSize int) {
	w := p.world
	p.poll()
	w.RunHooks()
	w.BeginCommits(lag, p.driver.Workers(), packetSize)
	for w.HasMarked() { // OnFault may mark more
		outermost := p.log.Hold()
		p.publish(w.Commit())
		p.publishCarried()
		p.log.Release(outermost)
	}
	for _, o := range w.PriceNewborn() {
		if !o.IsRemoved() {
			p.tellCosts(o)
		}
	}
	w.EndCommits()
}

// poll marks the objects of polled classes. A position decides relevancy, so it
// is looked at in every frame; and the driver never calls a sleeping actor due,
// nor one with a call to a single connection.
func (p *publisher) poll() {
	for _, class := range p.world.Classes() {
		if !class.Def().Polled {
			continue
		}
		for _, o := range class.Objects() {
			if o.IsDying() || o.IsGhost() {
				continue
			}
			root := o.Root()
			if class.HasPosition() || p.driver.Due(inDriver(root)) || p.driver.sleeps(inDriver(root)) || root.HasCalls() {
				o.Mark()
			}
		}
	}
}

func (p *publisher) publish(changes []store.Change) {
	for len(changes) > 0 {
		done := p.publishMoves(changes)
		if done == 0 {
			p.publishOne(&changes[0])
		}
		changes = changes[max(done, 1):]
	}
}

func (p *publisher) publishOne(change *store.Change) {
	a := graph.Actor(change.Actor)
	if change.Repriced {
		p.tellCosts(p.world.Actor(change.Actor))
	}
	switch {
	case change.What == 0:
	case change.What&shadow.Moved == 0:
		_ = p.driver.Changed(a) // it is alive
	default:
		p.move(a, change.To)
	}
}

func (p *publisher) tellCosts(o *store.Object) {
	enter, update := o.Costs()
	_ = p.driver.SetCost(inDriver(o), enter, update) // both are in range
}

func (p *publisher) move(a graph.Actor, to spatial.Vec3) {
	err := p.driver.Move(a, to)
	if err != nil {
		_ = p.driver.Changed(a)
	}
	p.noteRefusal(a, err)
}

// noteRefusal reports a position that the driver refuses once, until it takes one again.
func (p *publisher) noteRefusal(a graph.Actor, err error) {
	if err == nil {
		delete(p.refused, a)
		return
	}
	if _, reported := p.refused[a]; !reported {
		p.refused[a] = struct{}{}
		p.reportOn(p.world.Actor(store.Handle(a)), err)
	}
}

// publishMoves is a fast path for publishOne. It takes as many of the first changes
// as are nothing but good moves, and returns how many that is.
func (p *publisher) publishMoves(changes []store.Change) (done int) {
	if p.driver.mover == nil || len(p.refused) > 0 || p.disabled.Has(fastpath.BatchedMoves) {
		return 0
	}
	const most = 512 // so that the batch stays in the cache
	changes = changes[:min(len(changes), most)]
	moves := slices.Grow(p.moves[:0], len(changes))[:len(changes)]
	p.moves = moves
	for ; done < len(changes); done++ {
		change := &changes[done]
		if change.What&shadow.Moved == 0 || change.Repriced {
			break
		}
		move := &moves[done]
		move.Actor, move.To = graph.Actor(change.Actor), change.To
	}
	if done > 0 {
		done, _ = p.driver.mover.MoveAll(moves[:done]) // publishOne meets the error again
	}
	return done
}

// endFrame goes on to the next, and frees what was destroyed in this one. It returns
// the sites of the levels that were forgotten.
func (p *publisher) endFrame() (forgotten []*store.Site) {
	p.world.NextFrame()
	for done := 0; done < len(p.world.Dying()); { // the driver's observers may destroy more
		batch := p.world.Dying()[done:]
		done += len(batch)
		for _, o := range batch {
			if !o.Class().Def().Subobject {
				p.destroyInDriver(o)
			} else if o.LastsForCalls() {
				p.republish(o.Root()) // its leave follows its calls, even if the actor sleeps
			}
		}
	}
	return p.world.FreeDying()
}

// setUp changes the axis of height, which moves each actor that has two coordinates.
func (p *publisher) setUp(up spatial.Up) {
	if up == p.world.Up() {
		return
	}
	p.world.SetUp(up)
	for _, o := range p.world.Actors() {
		switch {
		case o == nil || o.IsRemoved():
		case o.Carrier() != nil:
			o.Mount(o.Carrier()) // so that the commit works out where it is
		case o.Class().Def().Layout.Dimensions() == 2:
			p.reportOn(o, p.driver.Move(inDriver(o), o.Position()))
		}
	}
}

func (p *publisher) setAudience(o *store.Object, to store.Audience) {
	o.SetAudience(to)
	p.republish(o)
}

func (p *publisher) setOwner(o *store.Object, owner graph.Conn) {
	audience := o.Audience()
	audience.Owner = store.Handle(owner)
	p.setAudience(o, audience)
}

// republish is for an actor whose fields some connection may now see differently.
func (p *publisher) republish(o *store.Object) {
	if isOut := o.Republish(); isOut {
		_ = p.driver.Force(inDriver(o)) // without it, the change goes at the actor's period
	}
}

// observe keeps up with what happens to actors and groups in the driver.
func (p *publisher) observe(e graph.Event) {
	switch o := p.world.Actor(store.Handle(e.Actor)); {
	case e.Kind == graph.GroupChanged:
		for _, shared := range p.world.SharedWith(e.Group) {
			p.republish(shared)
		}
	case e.Kind == graph.GroupRemoved:
		for _, shared := range p.world.SharedWith(e.Group) {
			audience := shared.Audience()
			audience.Group = ""
			p.setAudience(shared, audience)
		}
	case o == nil:
	case e.Kind == graph.OwnerChanged:
		p.setOwner(o, p.driver.Owner(e.Actor))
	case e.Kind == graph.CarrierChanged:
		p.followCarrier(o)
	case e.Kind == graph.ActorTornOff:
		p.vacate(o)
	case e.Kind == graph.ActorDestroyed:
		o.NoteRemoved()
		if !o.IsDying() {
			p.destroyInStore(o)
		}
	}
}
