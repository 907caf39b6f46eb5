package replica

import "github.com/repgraph/repgraph/internal/wire"

// A tagLog has the tags of the last calls that a connection has had.
type tagLog struct {
	had   map[uint64]bool
	order []uint64 // oldest first
}

// add reports whether a tag is new.
func (l *tagLog) add(tag uint64) bool {
	if l.had[tag] {
		return false
	}
	if l.had == nil {
		l.had = map[uint64]bool{}
	}
	if len(l.order) == wire.TagsKept {
		delete(l.had, l.order[0])
		l.order = l.order[1:]
	}
	l.had[tag], l.order = true, append(l.order, tag)
	return true
}
