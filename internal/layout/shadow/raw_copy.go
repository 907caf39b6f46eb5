package shadow

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// This file spares a commit from encoding what the game did not touch, by keeping a
// copy of its raw memory. The same bytes are sure to give the same bits.

// A rawWord is eight bytes of the game's struct, and the scalars that lie in them. A
// layout with few scalars has none: the copy would cost it more than it saves.
type rawWord struct {
	offset  uintptr
	at      int // the index of its copy in a row
	scalars []rawScalar
}

// A rawScalar is a scalar, and its bits of a word.
type rawScalar struct {
	*slot
	bits uint64
}

// rawWordsOf returns the words that hold some scalars of a struct of size bytes. Their
// copies start at an index in the row.
func rawWordsOf(scalars []*slot, size uintptr, at int) (words []rawWord) {
	const fewScalars = 8
	if len(scalars) <= fewScalars {
		return nil
	}
	for _, s := range scalars {
		for b := s.offset &^ 7; b < s.offset+s.node.Size; b += 8 {
			offset := min(b, size-8) // the last word must not reach past the struct
			if len(words) == 0 || words[len(words)-1].offset != offset {
				words = append(words, rawWord{offset: offset, at: at + len(words)})
			}
			last := &words[len(words)-1]
			last.scalars = append(last.scalars, rawScalar{s, bitsWithin(offset, s)})
		}
	}
	return words
}

// bitsWithin returns the bits that a scalar has of the word at an offset.
func bitsWithin(offset uintptr, s *slot) uint64 {
	var word [8]byte
	for b := max(offset, s.offset); b < min(offset+8, s.offset+s.node.Size); b++ {
		word[b-offset] = 0xff
	}
	return binary.NativeEndian.Uint64(word[:])
}

func (w *rawWord) in(v unsafe.Pointer) uint64 {
	return binary.NativeEndian.Uint64((*[8]byte)(unsafe.Add(v, w.offset))[:])
}

// refresh brings a row's copy of the word up to date with v, and returns the bits that differed.
func (w *rawWord) refresh(r rowData, v unsafe.Pointer) (difference uint64) {
	word := w.in(v)
	difference, *r.word(w.at) = word^*r.word(w.at), word
	return difference
}

// commitTouchedScalars commits those of one item's scalars whose words have changed.
func (t *Table) commitTouchedScalars(item []Item, frame uint64) {
	it := &item[0]
	for words := it.skipUntouched(t.rawWords); len(words) > 0; words = it.skipUntouched(words[1:]) {
		word := &words[0]
		difference := word.refresh(it.row, it.value)
		for _, s := range word.scalars {
			if s.bits&difference != 0 {
				t.commitScalars(s.slot, item, frame)
			}
		}
		if !it.Done() { // the next commit must meet the bad value too
			*it.row.word(word.at) = ^*it.row.word(word.at)
		}
	}
}

// skipUntouched returns the words from the first that differs from its copy.
func (it *Item) skipUntouched(words []rawWord) []rawWord {
	row, value := it.row, it.value
	for i := range words {
		if words[i].in(value) != *row.word(words[i].at) {
			return words[i:]
		}
	}
	return nil
}

// A rawValues is a cell's copy of its field, or of the elements that its field points to.
// It has their Go type, and so keeps their strings alive: no other text can come to
// lie at the same address.
type rawValues struct {
	first       unsafe.Pointer
	count, room int32
}

// shallowPart returns the type of the raw values of a field, or nil if its memory is
// not enough to judge it by.
func shallowPart(n *layout.Node) *layout.Node {
	switch {
	case n.IsShallow():
		return n
	case n.Kind == layout.KindBytes:
		return layout.ByteNode()
	case (n.Kind == layout.KindSlice || n.Kind == layout.KindOptional) && n.Elem.IsShallow():
		return n.Elem
	case n.Kind == layout.KindMap && n.Elem.IsShallow():
		return n.EntryNode()
	}
	return nil
}

// rawValuesAt returns the values that stand for the field at p.
func (s *slot) rawValuesAt(p unsafe.Pointer) (first unsafe.Pointer, count int) {
	if s.shallow == s.node {
		return p, 1
	}
	return s.node.Elements(p)
}

func memory(first unsafe.Pointer, n *layout.Node, count int) []byte {
	return unsafe.Slice((*byte)(first), uintptr(count)*n.Size)
}

// holds reports whether the field at p has the same memory as the copy.
func (c *rawValues) holds(s *slot, p unsafe.Pointer) bool {
	switch {
	case s.shallow == s.node:
		return c.count == 1 && bytes.Equal(memory(p, s.node, 1), memory(c.first, s.node, 1))
	case s.matcher != nil:
		return s.matcher(p, c.first, int(c.count))
	case s.node.Kind == layout.KindMap:
		return c.holdsMap(s, p)
	}
	first, count := s.node.Elements(p)
	return count == int(c.count) && bytes.Equal(memory(first, s.shallow, count), memory(c.first, s.shallow, count))
}

func (c *rawValues) holdsMap(s *slot, p unsafe.Pointer) bool {
	walk := s.node.Walk(p)
	defer walk.Release()
	return walk.Len() == int(c.count) && c.holdsEntries(s.shallow, walk)
}

// holdsAt reports whether the copy has an i'th value, with the same memory as that at p.
func (c *rawValues) holdsAt(i int, n *layout.Node, p unsafe.Pointer) bool {
	return i < int(c.count) && bytes.Equal(memory(p, n, 1), memory(n.Index(c.first, i), n, 1))
}

// holdsEntries reports whether it finds each entry of a map in the copy, which has as many. Go starts
// each walk at a random entry, but mostly keeps their order, so a search goes on from where
// the last ended. A map that is in another order altogether is not worth searching.
func (c *rawValues) holdsEntries(entry *layout.Node, walk *layout.MapWalk) bool {
	const triesPerEntry = 16
	count := int(c.count)
	at, patience := 0, triesPerEntry*count
	for range count {
		walk.Next()
		for found := false; !found; patience-- {
			if patience == 0 {
				return false
			}
			found = c.holdsAt(at, entry, walk.Entry)
			at++
			if at == count {
				at = 0
			}
		}
	}
	return true
}

// set copies the field at p, whose value is good.
func (c *rawValues) set(s *slot, p unsafe.Pointer) {
	if s.node.Kind != layout.KindMap {
		first, count := s.rawValuesAt(p)
		c.resize(s.shallow, count)
		s.shallow.AssignMany(c.first, first, count)
		return
	}
	walk := s.node.Walk(p)
	defer walk.Release()
	c.resize(s.shallow, walk.Len())
	for i := range int(c.count) {
		walk.Next()
		s.shallow.Assign(s.shallow.Index(c.first, i), walk.Entry)
	}
}

// resize leaves the values undefined.
func (c *rawValues) resize(n *layout.Node, count int) {
	if count > int(c.room) || count < int(c.room)/4 {
		room := count + count/8
		c.first, c.room = n.AllocMany(room), int32(room)
	}
	c.count = int32(count)
}
