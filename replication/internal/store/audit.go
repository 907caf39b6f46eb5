package store

import "errors"

// ErrUnmarked is the cause of the fault for a write that was made without
// [Object.Mark] in the same frame, as through a pointer kept from an earlier one.
var ErrUnmarked = errors.New("it was written to without Edit in the same frame, so the change goes out late")

// An audit goes round all the objects, a few in each frame, looking for writes
// that no commit has seen.
type audit struct {
	class, place int // the next object
	// credit is the work that it may still do. A large object leaves it in debt,
	// so that the cost of a frame stays small on average.
	credit int
}

// Audit follows a commit. It compares the next few objects with their shadows, or every one.
func (w *World) Audit(everything bool) {
	// A world of small objects is gone round in about 2,000 frames, or fewer.
	const leastWork, objectsPerUnit = 64, 512
	defer w.log.Release(w.log.Hold())
	a := &w.audit
	if everything {
		for _, class := range w.classes {
			for _, o := range class.objects {
				w.auditObject(o)
			}
		}
		return
	}
	a.credit = min(a.credit, 0) + leastWork + w.Len()/objectsPerUnit
	for a.credit > 0 && a.class < len(w.classes) {
		class := w.classes[a.class]
		if a.place >= len(class.objects) {
			a.class, a.place = a.class+1, 0
			continue
		}
		o := class.objects[a.place]
		w.auditObject(o)
		a.place++
		a.credit -= class.table.CompareCost(o.row)
	}
	if a.class == len(w.classes) {
		a.class = 0
	}
}

// auditObject has an unmarked write go out in the next frame. It reports only
// an object's first.
func (w *World) auditObject(o *Object) {
	if o.is(dying | dirty) {
		return
	}
	table := o.class.table
	if o.class.def.Polled { // its next poll finds any write, if that looks inside its lists too
		table.DistrustMarks(o.row)
		return
	}
	field, differs := table.Differs(o.row, o.State())
	if !differs {
		return
	}
	table.DistrustMarks(o.row)
	o.Mark()
	if !o.is(suspect) {
		o.flags |= suspect
		w.log.Report(o.Fault(field, ErrUnmarked))
	}
}
