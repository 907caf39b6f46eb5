package store

import "github.com/repgraph/repgraph/internal/layout"

// An idIndex finds living objects by ID. IDs are given out in order, so it maps
// runs of them, in under a third of the memory that a map of single ones takes.
type idIndex struct {
	runs map[layout.ID]*idRun // by the first ID of each
	len  int
}

const runLength = 16

// An idRun holds the objects with some consecutive serial numbers, and nil for the dead.
type idRun [runLength]*Object

// placeOf returns the first ID of an ID's run, and its place in that.
func placeOf(id layout.ID) (first, place layout.ID) {
	place = id >> layout.ServerBits % runLength
	return id - place<<layout.ServerBits, place
}

func (x *idIndex) get(id layout.ID) *Object {
	first, place := placeOf(id)
	if run := x.runs[first]; run != nil {
		return run[place]
	}
	return nil
}

// add is for an object whose ID no other has.
func (x *idIndex) add(o *Object) {
	if x.runs == nil {
		x.runs = map[layout.ID]*idRun{}
	}
	first, place := placeOf(o.id)
	run := x.runs[first]
	if run == nil {
		run = new(idRun)
		x.runs[first] = run
	}
	run[place] = o
	x.len++
}

// remove does nothing if the object was never added.
func (x *idIndex) remove(o *Object) {
	first, place := placeOf(o.id)
	run := x.runs[first]
	if run == nil || run[place] != o {
		return
	}
	run[place] = nil
	x.len--
	if *run == (idRun{}) {
		delete(x.runs, first)
	}
}
