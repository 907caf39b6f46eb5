package replication

import "errors"

// ErrUnmarked is the cause of the fault for a write that was made without
// [Actor.Edit] in the same frame, as through a pointer kept from an earlier one.
var ErrUnmarked = errors.New("it was written to without Edit in the same frame, so the change goes out late")

// An audit goes round all the objects, a few in each frame, looking for writes
// that no commit has seen.
type audit struct {
	store, place int // the next object
	// credit is the work that it may still do. A large object leaves it in debt,
	// so that the cost of a frame stays small on average.
	credit     int
	everything bool // this frame looks at every object
}

// FindUnmarkedWrites has this frame's Send compare every object with its last
// commit, as [ServerConfig.FindUnmarkedWrites] has every frame's.
func (s *Server) FindUnmarkedWrites() { s.world.audit.everything = true }

func (s *Server) auditWrites() {
	// A world of small objects is gone round in about 2,000 frames, or fewer.
	const leastWork, objectsPerUnit = 64, 512
	defer s.log.release(s.log.hold())
	w, a := &s.world, &s.world.audit
	if a.everything || s.config.FindUnmarkedWrites {
		a.everything = false
		for _, st := range w.stores {
			for _, o := range st.objects {
				s.auditObject(o)
			}
		}
		return
	}
	a.credit = min(a.credit, 0) + leastWork + len(w.byID)/objectsPerUnit
	for a.credit > 0 && a.store < len(w.stores) {
		st := w.stores[a.store]
		if a.place >= len(st.objects) {
			a.store, a.place = a.store+1, 0
			continue
		}
		o := st.objects[a.place]
		s.auditObject(o)
		a.place++
		a.credit -= st.table.CompareCost(o.row)
	}
	if a.store == len(w.stores) {
		a.store = 0
	}
}

// auditObject has an unmarked write go out in the next frame. It reports only
// an object's first.
func (s *Server) auditObject(o *object) {
	if o.is(dying|dirty) || o.store.def.polled { // a polled one's writes wait for its period
		return
	}
	table := o.store.table
	field, differs := table.Differs(o.row, o.state)
	if !differs {
		return
	}
	table.DistrustMarks(o.row)
	o.mark()
	if !o.is(suspect) {
		o.flags |= suspect
		s.fault(o, field, ErrUnmarked)
	}
}
