package replica

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/wire"
)

// A notifier collects what a packet did, and tells the game once all of it has
// been applied.
type notifier struct {
	notes    []note
	changes  mirror.Changes
	appeared []layout.ID // the replicas that references can now find
	borrowed []*Class
	scratch  mirror.Patches
	events   []Event
	faults   []error

	calls [][]CallHandler // by call number
	hooks Hooks
}

type note struct {
	kind    EventKind
	replica *Object
	reason  wire.Reason
	call    receivedCall
	level   string
	err     error // why it is away
	// viewComplete says that no renewal is under way as the first view arrives.
	viewComplete bool

	// These are for a change, or the first state of an enter.
	old      reflect.Value // a pointer, if any callback takes one
	fields   []mirror.FieldChange
	elements []mirror.ElementChange
	status   bool // its role, owner or staleness changed
}

func (n *notifier) note(nt note) { n.notes = append(n.notes, nt) }

// noteFault keeps an error, if there is one, until the game's hooks may run.
func (n *notifier) noteFault(err error) {
	if err != nil {
		n.faults = append(n.faults, err)
	}
}

// noteAbout notes something about a replica, if the game knows of that.
func (n *notifier) noteAbout(r *Object, nt note) {
	nt.replica = r
	if r.phase == entered {
		n.note(nt)
	}
}

// copyOld returns a shallow copy of a replica's state that lasts until the end
// of the next dispatch, if any callback would look at it.
func (n *notifier) copyOld(r *Object) reflect.Value {
	class := r.class
	if len(class.OnChange) == 0 && len(class.fields) == 0 {
		return reflect.Value{}
	}
	if class.lent == 0 {
		n.borrowed = append(n.borrowed, class)
	}
	if class.lent == len(class.olds) {
		class.olds = append(class.olds, newState(class.def.Layout))
	}
	old := class.olds[class.lent]
	class.lent++
	old.Elem().Set(r.value.Elem())
	return old
}

// noteEnter notes a replica's enter, with its state as a change from the one
// that it is taken to start from.
func (n *notifier) noteEnter(r *Object) {
	class, l := r.class, r.class.def.Layout
	nt := note{kind: EventEnter, replica: r, old: n.copyOld(r)}
	n.appeared = append(n.appeared, r.id)
	if len(class.fields) > 0 || l.HasRefs() {
		start := class.def.Defaults
		if r.placement != nil {
			start = r.placement.lastShown()
		}
		all := make([]mirror.FieldChange, len(l.Fields))
		for i := range all {
			all[i] = mirror.FieldChange{Index: i, Differs: !l.Equal(i, r.state, layout.PtrOf(start))}
		}
		class.client.world.trackReferences(r, all)
		for i := 0; r.placement != nil && i < len(r.refs); i++ {
			n.appeared = append(n.appeared, r.refs[i].target) // it may have come while this one was away
		}
		nt.fields = slices.DeleteFunc(all, func(f mirror.FieldChange) bool { return !f.Differs })
		if nt.old.IsValid() {
			class.copyState(layout.PtrOf(nt.old), layout.PtrOf(start))
		}
	}
	if class.watched != nil {
		nt.elements = n.initialElements(r)
	}
	n.note(nt)
}

// initialElements returns an addition for each element of a replica's watched
// collections. It gets them by opening an empty mirror with those, which is the
// same however long the enter was deferred.
func (n *notifier) initialElements(r *Object) []mirror.ElementChange {
	l, first := r.class.def.Layout, len(n.changes.Elements)
	state := layout.PtrOf(newState(l))
	r.class.copyState(state, r.state)
	n.changes.Watch = r.class.watched
	patch := n.scratch.OpenOf(l, state, r.class.watched)
	_ = new(mirror.Mirror).Apply(patch, layout.PtrOf(newState(l)), layout.Ptr{}, &n.changes) // an open always applies
	return n.changes.Elements[first:]
}

// dispatch tells the game all that has been noted.
func (c *Client) dispatch() {
	n := &c.notifier
	c.world.reconcilePlacements()
	for done := 0; done < len(n.notes) || len(n.appeared) > 0; { // a callback may place replicas
		for i := done; i < len(n.notes); i++ {
			if nt := &n.notes[i]; len(nt.fields) > 0 {
				nt.fields = c.world.withoutUnresolved(nt.replica, nt.fields)
			}
		}
		c.world.noteResolved(n.appeared)
		n.appeared = n.appeared[:0]
		for end := len(n.notes); done < end; done++ {
			c.tell(n.notes[done])
		}
	}
	faults := n.faults
	n.faults = nil
	for _, err := range faults {
		c.log.Report(err)
	}
	for _, class := range n.borrowed {
		class.lent = 0
	}
	clear(n.notes)
	n.notes, n.borrowed = n.notes[:0], n.borrowed[:0]
	n.changes.Reset()
	n.scratch.Reset()
}

const inCallback = "a callback"

func (c *Client) tell(nt note) {
	n, r := &c.notifier, nt.replica
	event := Event{Kind: nt.kind, Object: r, Reason: nt.reason, Level: nt.level}
	switch nt.kind {
	case EventEnter:
		callEach(c, r.class.OnEnter, r)
		r.class.tellFields(nt)
	case EventChange:
		if len(nt.fields) == 0 && !nt.status {
			return
		}
		r.class.tellFields(nt)
		for i := 0; i < len(r.class.OnChange) && nt.old.IsValid(); i++ {
			c.run(inCallback, func() { r.class.OnChange[i](r, layout.PtrOf(nt.old)) })
		}
	case EventStale:
		callEach(c, r.class.OnStale, r)
	case EventLeave:
		for _, f := range r.class.OnLeave {
			c.run(inCallback, func() { f(r, nt.reason) })
		}
	case EventCall:
		def := c.catalog.Calls[nt.call.number]
		if def.Answers != nil {
			c.takeReply(def, nt.call)
			return
		}
		if r != nil && r.class.def != def.Target {
			return
		}
		if nt.call.fault != nil {
			c.log.Report(nt.call.fault)
			return
		}
		event.Call, event.Args = def.Name, nt.call.args.Interface()
		for _, f := range n.calls[nt.call.number] {
			c.run(inCallback, func() { f(r, nt.call.args) })
		}
	case EventConnect:
		c.runEach(n.hooks.Connect)
	case EventComplete:
		c.runEach(n.hooks.Complete)
		if nt.viewComplete {
			callEach(c, n.hooks.ViewChange, true)
		}
	case EventViewIncomplete, EventViewComplete:
		callEach(c, n.hooks.ViewChange, nt.kind == EventViewComplete)
	case EventDisconnect:
		c.runEach(n.hooks.Disconnect)
	case EventAway:
		callEach(c, n.hooks.Away, nt.err)
	case EventBack:
		c.runEach(n.hooks.Back)
	case EventRollback:
		c.runEach(n.hooks.Rollback)
	case EventLevelRefused:
		callEach(c, n.hooks.LevelRefused, nt.level)
		if len(n.hooks.LevelRefused) == 0 {
			c.log.Report(fmt.Errorf("the server refused the level %q", nt.level))
		}
	}
	n.events = append(n.events, event)
}

func callEach[T any](c *Client, fs []func(T), arg T) {
	for _, f := range fs {
		c.run(inCallback, func() { f(arg) })
	}
}

func (c *Client) runEach(fs []func()) {
	for _, f := range fs {
		c.run(inCallback, f)
	}
}

func (n *notifier) forgetEvents() {
	clear(n.events)
	n.events = n.events[:0]
}
