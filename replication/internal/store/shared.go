package store

import "github.com/repgraph/repgraph/internal/bitio"

// SharedUpdates is a fast path for [Encoder.Update]. Most updates are a short move, and most
// connections have the same baseline. So that update is encoded at commit, while the actor is
// in the processor's cache, and a sender copies it without a look at the actor.
type SharedUpdates struct {
	// Baseline is that of this frame's updates, or zero if it has none.
	Baseline uint64
	// ByIndex has them by the indexes of their actors' handles, and is otherwise zero.
	ByIndex []bitio.Code
}

// Shared returns this frame's shared updates.
func (w *World) Shared() *SharedUpdates { return &w.shared }

// withhold takes back an actor's update if it has news that a move does not tell.
func (u *SharedUpdates) withhold(o *Object) {
	if o.hasNewsAfter(u.Baseline) || o.extras != nil && o.differsByAudience(u.Baseline) {
		u.ByIndex[o.handle.Index] = 0
	}
}

// differsByAudience reports whether some connection may need more of an actor than a stranger does.
func (o *Object) differsByAudience(baseline uint64) bool {
	x := o.extras
	return x.conditions != nil || x.Audience != (Audience{}) && !o.class.table.OnlyMovedSince(o.row, baseline)
}

// withdraw forgets the updates that some changes may have had.
func (u *SharedUpdates) withdraw(changes []Change) {
	for i := range changes {
		if index := int(changes[i].Actor.Index); index < len(u.ByIndex) {
			u.ByIndex[index] = 0
		}
	}
}
