package replication

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
)

// MaxSubobjectDepth is how deep subobjects can nest.
const MaxSubobjectDepth = 64

// subobjects is an object's part of its actor's tree.
type subobjects struct {
	firstChild *object

	// These belong to the actor. All its subobjects form one list, by when they
	// last changed, so an update visits only those that have.
	newest   *object
	removals []removal
	// forgottenAt is the frame of the last removal that is no longer listed. A
	// client from before then gets the whole actor again.
	forgottenAt graph.Frame
	names       map[placedKey]struct{} // of the placed ones
}

type removal struct {
	id        layout.ID
	frame     graph.Frame
	condition layout.Condition
}

const maxRemovals = 64

// A part is what makes an object a subobject.
type part struct {
	root, parent             *object
	prevSibling, nextSibling *object
	newer, older             *object
	addedAt, changedAt       graph.Frame
	condition                layout.Condition
	depth                    int
}

func (p *part) effectiveCondition() layout.Condition {
	condition := p.condition
	for p.parent != p.root {
		p = p.parent.extras.part
		condition = condition.And(p.condition)
	}
	return condition
}

// attach makes a subobject of a new object, and returns it, or nil if it cannot.
func (s *Server) attach(o, parent *object, name string) *object {
	root := parent.root()
	p := &part{root: root, parent: parent, nextSibling: parent.more().firstChild, addedAt: s.frame, depth: 1}
	if parent != root {
		p.depth += parent.extras.part.depth
	}
	switch {
	case !o.store.def.subobject:
		return s.abandon(o, errors.New("it is an actor's class; declare it with the Subobject option"))
	case p.depth > MaxSubobjectDepth:
		return s.abandon(o, fmt.Errorf("subobjects nest at most %d deep", MaxSubobjectDepth))
	}
	s.begin(o)
	if name != "" {
		if err := s.placeSubobject(o, parent, name); err != nil {
			return s.abandon(o, err)
		}
	}
	o.more().part = p
	if p.nextSibling != nil {
		p.nextSibling.extras.part.prevSibling = o
	}
	parent.extras.firstChild = o
	s.subobjectChanged(o)
	return o
}

func (s *Server) subobjectChanged(o *object) {
	p := o.extras.part
	if o.is(removed) {
		return
	}
	x := p.root.extras
	x.unlist(o)
	if p.older = x.newest; p.older != nil {
		p.older.extras.part.newer = o
	}
	x.newest, p.changedAt, x.extendedAt = o, s.frame, s.frame
	p.root.stir()
}

func (x *subobjects) unlist(o *object) {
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
func (s *Server) detach(o *object) {
	p, x := o.extras.part, o.extras.part.root.extras
	for o.extras.firstChild != nil {
		s.detach(o.extras.firstChild)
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
	s.world.condemn(o)
	if p.addedAt == s.frame {
		return
	}
	if len(x.removals) == maxRemovals {
		x.forgottenAt, x.removals = x.removals[0].frame, slices.Delete(x.removals, 0, 1)
	}
	x.removals, x.extendedAt = append(x.removals, removal{o.id, s.frame, p.effectiveCondition()}), s.frame
	p.root.stir()
}

// Parent returns what a subobject is attached to. For an actor, it is not alive.
func (h AnyActor) Parent() AnyActor {
	if !h.Alive() || !h.o.store.def.subobject {
		return AnyActor{}
	}
	return h.o.extras.part.parent.handle()
}

// Subobjects yields those attached directly to the object, newest first. The
// loop may destroy the one it is given.
func (h AnyActor) Subobjects() iter.Seq[AnyActor] {
	return func(yield func(AnyActor) bool) {
		if !h.Alive() || h.o.extras == nil {
			return
		}
		for o := h.o.extras.firstChild; o != nil; o = o.extras.part.nextSibling {
			if !o.is(dying) && !yield(o.handle()) {
				return
			}
		}
	}
}
