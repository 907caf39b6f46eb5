package store

import (
	"slices"

	"github.com/kelindar/bitmap"
)

// A Snapshot shows a reader each actor as it was at one moment, while the world goes on.
// An actor is taken when the snapshot comes to it, or just before it is written to if that
// is sooner. Unlike [World.BeforeChange], which guards the last commit, it guards the
// game's own structs.
type Snapshot struct {
	world     *World
	take      func(actor *Object)
	next, end int           // indexes of handles
	taken     bitmap.Bitmap // by those; or spawned too late
}

// StartSnapshot has take called once with each actor that is now alive. It must not
// change the world.
func (w *World) StartSnapshot(take func(actor *Object)) *Snapshot {
	s := &Snapshot{world: w, take: take, end: len(w.byIndex)}
	s.taken.Grow(uint32(s.end))
	w.snapshots = append(w.snapshots, s)
	// The game may write to these with no further word.
	for _, o := range w.dirty {
		s.visit(o)
	}
	for _, class := range w.classes {
		for i := 0; class.def.Polled && i < len(class.objects); i++ {
			s.visit(class.objects[i])
		}
	}
	return s
}

// BeforeWrite must come before any change to an object's state, or to what else a save holds of it.
func (o *Object) BeforeWrite() {
	if o.class.world.snapshots != nil {
		o.preserve()
	}
}

func (o *Object) preserve() {
	for _, s := range o.class.world.snapshots {
		s.visit(o)
	}
}

func (s *Snapshot) visit(o *Object) {
	if !o.is(published) || o.is(dying|ghost) {
		return
	}
	actor := o.Root()
	if index := actor.handle.Index; int(index) < s.end && !s.taken.Contains(index) {
		s.taken.Set(index)
		s.take(actor)
		for _, rider := range actor.Riders() { // a write to their carrier moves them
			s.visit(rider)
		}
	}
}

func (w *World) leaveOutOfSnapshots(newborn Handle) {
	for _, s := range w.snapshots {
		s.taken.Set(newborn.Index)
	}
}

// Advance comes to some more actors, and returns whether it has taken them all. It has
// then ended, and costs the world nothing more.
func (s *Snapshot) Advance(actors int) (done bool) {
	w := s.world
	for stop := s.next + min(actors, s.end-s.next); s.next < stop; s.next++ {
		if o := w.byIndex[s.next]; o != nil && !s.taken.Contains(uint32(s.next)) {
			s.visit(o)
		}
	}
	if s.next < s.end {
		return false
	}
	w.snapshots = slices.DeleteFunc(w.snapshots, func(other *Snapshot) bool { return other == s })
	if len(w.snapshots) == 0 {
		w.snapshots = nil
	}
	return true
}

// Len returns how many actors it must come to in all, at most.
func (s *Snapshot) Len() int { return s.end }
