package sim

import (
	"reflect"

	"github.com/repgraph/repgraph/replication"
)

// A class is a [replication.Class] without its Go type. A state is an
// addressable struct of that type.
type class struct {
	name   string
	typ    reflect.Type
	fields []field
	// These are the indexes of the fields Pos and Link, or -1.
	position, link int

	// spawn places the actor if at has a name, and attach likewise.
	spawn  func(s *replication.Server, at replication.Placement, state reflect.Value) replication.AnyActor
	attach func(parent replication.AnyActor, name string, state reflect.Value) replication.AnyActor
	edit   func(replication.AnyActor) reflect.Value
	// placeReplica attaches the replica if it is given a parent.
	placeReplica func(c *replication.Client, parent replication.AnyReplica, at replication.Placement, state reflect.Value) (replication.AnyReplica, error)

	call    func(c *call, m message) error
	command func(replication.Delivery, replication.AnyReplica, message) error
	request func(replication.AnyReplica, message, func(message, error)) error

	// These two are not for a subobject.
	watchSight func(*run)
	seen       func(*replication.Server) []replication.ID

	serve []func(*run)    // each sets hooks on a server
	watch []func(*player) // and callbacks on a client
	draw  func(*player)
}

func declare[T any](g *game, name string, options ...replication.ClassOption) (*class, *replication.Class[T]) {
	typed, typ := replication.NewClass[T](g.schema, name, options...), reflect.TypeFor[T]()
	c := &class{name: name, typ: typ, fields: fieldsOf(typ), position: indexOf(typ, "Pos"), link: indexOf(typ, "Link")}
	c.spawn = func(s *replication.Server, at replication.Placement, state reflect.Value) replication.AnyActor {
		if at.Name == "" {
			return typed.Spawn(s, state.Interface().(T)).AnyActor
		}
		return typed.Place(s, at, state.Interface().(T)).AnyActor
	}
	c.attach = func(parent replication.AnyActor, name string, state reflect.Value) replication.AnyActor {
		return typed.AttachPlaced(parent, name, state.Interface().(T)).AnyActor
	}
	c.edit = func(o replication.AnyActor) reflect.Value {
		a, _ := typed.Of(o)
		return reflect.ValueOf(a.Edit()).Elem()
	}
	c.placeReplica = func(client *replication.Client, parent replication.AnyReplica, at replication.Placement, state reflect.Value) (replication.AnyReplica, error) {
		if parent == (replication.AnyReplica{}) {
			r, err := typed.PlaceReplica(client, at, state.Interface().(T))
			return r.AnyReplica, err
		}
		r, err := typed.AttachPlacedReplica(parent, at.Name, state.Interface().(T))
		return r.AnyReplica, err
	}
	c.watch = append(c.watch, func(p *player) {
		typed.OnEnter(p.client, func(r replication.Replica[T]) { p.onEnter(r.AnyReplica) })
		typed.OnChange(p.client, func(r replication.Replica[T], _ T) { p.onChange(r.AnyReplica) })
		typed.OnStale(p.client, func(r replication.Replica[T]) { p.onStale(r.AnyReplica) })
		typed.OnLeave(p.client, func(r replication.Replica[T], why replication.Reason) { p.onLeave(r.AnyReplica, why) })
		if c.link >= 0 {
			p.must(typed.OnField(p.client, "Link", replication.NotifyAlways, func(r replication.Replica[T], _ T) { p.onLink(r.AnyReplica) }))
		}
	})
	c.draw = drawAll(c, typed)
	if walkers, ok := any(typed).(*replication.Class[walker]); ok {
		g.walkerClass = walkers
	}
	if pawns, ok := any(typed).(*replication.Class[pawn]); ok {
		g.pawnClass = pawns
	}
	g.classes = append(g.classes, c)
	return c, typed
}

// declareActor declares a class with a request, and a call and a command of each delivery.
func declareActor[T any](g *game, name string, options ...replication.ClassOption) *class {
	c, typed := declare[T](g, name, options...)
	var (
		calls    [2]*replication.ActorCall[T, message]
		commands [2]*replication.ActorCommand[T, message]
	)
	for delivery, kind := range deliveryNames() {
		calls[delivery] = replication.NewActorCall[message](typed, name+kind+"Call", replication.Delivery(delivery))
		commands[delivery] = replication.NewActorCommand[message](typed, name+kind+"Command", replication.Delivery(delivery))
	}
	c.call = func(call *call, m message) error {
		a, _ := typed.Of(call.target.handle)
		switch kind := calls[call.delivery]; {
		case call.only != nil:
			return kind.To(call.only.conn, a, m)
		case call.group != "":
			return kind.ToGroup(call.group, a, m)
		default:
			return kind.ToAll(a, m)
		}
	}
	c.watchSight = func(r *run) {
		typed.OnSeen(r.server, func(a replication.Actor[T]) { r.onSight(a.AnyActor, true) })
		typed.OnUnseen(r.server, func(a replication.Actor[T]) { r.onSight(a.AnyActor, false) })
	}
	c.seen = func(s *replication.Server) (ids []replication.ID) {
		for a := range typed.Seen(s) {
			ids = append(ids, a.ID())
		}
		return ids
	}
	c.command = func(delivery replication.Delivery, on replication.AnyReplica, m message) error {
		r, _ := typed.ReplicaOf(on)
		return commands[delivery].Send(r, m)
	}
	requests := replication.NewActorRequest[message, message](typed, name+"Request", replication.ReplyWithin(replyTime))
	c.request = func(on replication.AnyReplica, m message, done func(message, error)) error {
		r, _ := typed.ReplicaOf(on)
		return requests.Send(r, m, done)
	}
	c.serve = append(c.serve, func(r *run) {
		requests.HandleLater(r.server, func(conn *replication.Conn, a replication.Actor[T], m message, reply replication.Reply[message]) {
			r.onRequest(conn, a.ID(), m, reply)
		})
		for _, command := range commands {
			command.Handle(r.server, func(conn *replication.Conn, a replication.Actor[T], m message) { r.onCommand(conn, a.ID(), m) })
		}
		if c == g.sensors {
			typed.BeforeReplicate(r.server, func(a replication.Actor[T]) { r.onPoll(r.objects[a.ID()]) })
		}
	})
	c.watch = append(c.watch, func(p *player) {
		for _, call := range calls {
			call.Handle(p.client, func(r replication.Replica[T], m message) { p.onCall(r.AnyReplica, m) })
		}
		if p.has(Deferred) {
			typed.DeferEnter(p.client, func(r replication.Replica[T]) bool { return p.defers(r.AnyReplica) })
		}
	})
	return c
}

func indexOf(t reflect.Type, name string) int {
	if f, ok := t.FieldByName(name); ok {
		return f.Index[0]
	}
	return -1
}
