package store

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// MaxDepth is how deep subobjects can nest.
const MaxDepth = 64

// subobjects is an object's part of its actor's tree.
type subobjects struct {
	firstChild *Object

	// These belong to the actor. All its subobjects form one list, by when they
	// last changed, so an update visits only those that have.
	newest   *Object
	removals []removal
	// forgottenAt is the frame of the last removal that is no longer listed. A
	// client from before then gets the whole actor again.
	forgottenAt uint64
	names       map[wire.Key]struct{} // of the placed ones
}

type removal struct {
	id        layout.ID
	frame     uint64
	condition layout.Condition
	chosen    chosenList // unless it is nil, only these had it, and only if the condition admits them
}

func (r *removal) concerns(to Recipient) bool {
	return r.condition.Admits(to.Traits|layout.Initial) && (r.chosen == nil || r.chosen.has(to.Conn))
}

const maxRemovals = 64

// A part is what makes an object a subobject.
type part struct {
	root, parent             *Object
	prevSibling, nextSibling *Object
	newer, older             *Object
	addedAt, changedAt       uint64
	calledAt                 uint64 // the last frame with a call on it, or on one within it
	madeIn                   uint64 // addedAt, or the frame before if it missed that one's commit
	condition                layout.Condition
	chosen                   chosenList
	depth                    int
}

// outer returns that of its parent, or nil if that is the actor.
func (p *part) outer() *part { return p.parent.extras.part }

// removalOf says who has a subobject that is about to be detached.
func (w *World) removalOf(o *Object) removal {
	r := removal{id: o.id, frame: w.newsFrame()}
	for p := o.extras.part; p != nil; p = p.outer() {
		switch {
		case len(p.chosen) == 0:
			r.condition = r.condition.And(p.condition)
		case r.chosen == nil:
			r.chosen = p.chosen
		default:
			r.chosen = slices.DeleteFunc(slices.Clone(r.chosen), func(conn Handle) bool { return !p.chosen.has(conn) })
		}
	}
	return r
}

// isUnseenPart reports whether the object is a subobject that no client can have been sent.
func (o *Object) isUnseenPart() bool {
	w := o.World()
	return o.class.def.Subobject && o.extras.part.madeIn == w.frame && !w.commit.ended
}

// Attach makes a subobject of an object from [New], placed if it is given a name.
// It reports a fault and returns false if it cannot.
func (w *World) Attach(o, parent *Object, name string) bool {
	parent.BeforeWrite()
	w.feed.beforeChange(parent)
	root := parent.Root()
	p := &part{root: root, parent: parent, nextSibling: parent.more().firstChild, addedAt: w.newsFrame(), madeIn: w.frame, depth: 1}
	if parent != root {
		p.depth += parent.extras.part.depth
	}
	switch {
	case !o.class.def.Subobject:
		return w.Abandon(o, errors.New("it is an actor's class; declare it with the Subobject option"))
	case p.depth > MaxDepth:
		return w.Abandon(o, fmt.Errorf("subobjects nest at most %d deep", MaxDepth))
	}
	w.begin(o)
	if name != "" {
		if err := w.placeSubobject(o, parent, name); err != nil {
			return w.Abandon(o, err)
		}
	}
	o.more().part = p
	if p.nextSibling != nil {
		p.nextSibling.extras.part.prevSibling = o
	}
	parent.extras.firstChild = o
	w.subobjectChanged(o).markNews()
	o.flags |= published
	w.feed.publish(Created, o)
	return true
}

// subobjectChanged makes a subobject the newest of its actor's, and returns that actor.
func (w *World) subobjectChanged(o *Object) (root *Object) {
	p := o.extras.part
	x := p.root.extras
	x.unlist(o)
	p.older = x.newest
	if p.older != nil {
		p.older.extras.part.newer = o
	}
	x.newest, p.changedAt, x.extendedAt = o, w.newsFrame(), w.newsFrame()
	return p.root
}

func (x *subobjects) unlist(o *Object) {
	p := o.extras.part
	if p.newer != nil {
		p.newer.extras.part.older = p.older
	} else if x.newest == o {
		x.newest = p.older
	}
	if p.older != nil {
		p.older.extras.part.newer = p.newer
	}
	p.newer, p.older = nil, nil
}

// detach destroys a subobject and those within it.
func (w *World) detach(o *Object) {
	p, x := o.extras.part, o.extras.part.root.extras
	for o.extras.firstChild != nil {
		w.detach(o.extras.firstChild)
	}
	if p.prevSibling != nil {
		p.prevSibling.extras.part.nextSibling = p.nextSibling
	} else {
		p.parent.extras.firstChild = p.nextSibling
	}
	if p.nextSibling != nil {
		p.nextSibling.extras.part.prevSibling = p.prevSibling
	}
	x.unlist(o)
	o.flags |= removed
	w.condemn(o)
	o.releaseLists()
	if o.isUnseenPart() {
		return
	}
	if len(x.removals) == maxRemovals {
		x.forgottenAt, x.removals = x.removals[0].frame, slices.Delete(x.removals, 0, 1)
	}
	x.removals, x.extendedAt = append(x.removals, w.removalOf(o)), w.newsFrame()
	p.root.markNews()
}

// detachCalled finishes with the subobjects that were destroyed in a frame in which they had calls.
func (w *World) detachCalled() {
	for _, o := range w.dying {
		if o.LastsForCalls() {
			w.detach(o)
		}
	}
}

// LastsForCalls reports whether a subobject has been destroyed, and stays with its living
// actor until the end of the frame for the sake of its calls.
func (o *Object) LastsForCalls() bool { return o.is(dying) && !o.is(removed) && !o.Root().is(dying) }

// AddedAt returns the frame in which a subobject was attached.
func (o *Object) AddedAt() uint64 { return o.extras.part.addedAt }

// Root returns the actor that an object is, or is a part of.
func (o *Object) Root() *Object {
	if o.extras != nil && o.extras.part != nil {
		return o.extras.part.root
	}
	return o
}

// Parent returns what a subobject is attached to, and nil for an actor.
func (o *Object) Parent() *Object {
	if !o.class.def.Subobject {
		return nil
	}
	return o.extras.part.parent
}

// Children yields the living subobjects that are attached directly to the object,
// newest first. The loop may destroy the one it is given.
func (o *Object) Children() iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		if o.extras == nil {
			return
		}
		for child := o.extras.firstChild; child != nil; child = child.extras.part.nextSibling {
			if !child.is(dying) && !yield(child) {
				return
			}
		}
	}
}

// PartsChangedAfter yields those of an actor's subobjects, at any depth, that were
// added or changed after a frame, the latest first.
func (o *Object) PartsChangedAfter(frame uint64) iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		if o.extras == nil {
			return
		}
		for sub := o.extras.newest; sub != nil && sub.extras.part.changedAt > frame; sub = sub.extras.part.older {
			if !yield(sub) {
				return
			}
		}
	}
}

// LostPartAfter reports whether any of an actor's subobjects was removed after a frame.
func (o *Object) LostPartAfter(frame uint64) bool {
	x := o.extras
	return x != nil && len(x.removals) > 0 && x.removals[len(x.removals)-1].frame > frame
}

// NeedsOpenAfter reports whether an actor has forgotten too much to give an update
// from a baseline.
func (o *Object) NeedsOpenAfter(baseline uint64) bool {
	return o.extras != nil && o.extras.forgottenAt > baseline
}

// IsShownTo reports whether a recipient may have the object at all.
func (o *Object) IsShownTo(r Recipient) bool {
	if o.extras == nil {
		return true
	}
	for p := o.extras.part; p != nil; p = p.outer() {
		if !p.condition.Admits(r.Traits) && !p.chosen.has(r.Conn) {
			return false
		}
	}
	return true
}
