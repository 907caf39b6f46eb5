package shadow

import (
	"encoding/binary"
	"unsafe"
)

// A rawCopy spares a commit from quantizing fields that the game did not touch.
// The row keeps a copy of the struct's raw words, and a field needs a look only
// if one of its bytes differs. A class that fits one cache line, or is committed
// in batches, has no raw copy: the copy would cost it more than it saves.
//
// A string is judged by its address and length. That is sound because its cell
// keeps it alive, so no other text can come to lie at that address.
type rawCopy struct {
	words  []uint32     // the offsets in the struct of the words that are copied
	parts  [][]wordPart // for each of those words, the fields within it
	always []*slot      // the fields that can change behind a pointer
	start  int          // the index of the copy in a row
}

// A wordPart is the bits of a word that belong to one field.
type wordPart struct {
	bits uint64
	slot *slot
}

// newRawCopy returns a raw copy for a struct of size bytes, whose copy is at index
// start of a row. It has no words if there is nothing to compare.
func newRawCopy(slots []*slot, size uintptr, start int) rawCopy {
	const maxFieldSize = 1024 // a larger field would bloat every row
	s := rawCopy{start: start}
	for _, f := range slots {
		if f.node.Indirect || f.node.Size > maxFieldSize || size < 8 {
			s.always = append(s.always, f)
			continue
		}
		for b := f.offset; b < f.offset+f.node.Size; b++ {
			word := min(b&^7, size-8) // the last word must not reach past the struct
			if n := len(s.words); n == 0 || s.words[n-1] != uint32(word) {
				s.words, s.parts = append(s.words, uint32(word)), append(s.parts, nil)
			}
			s.claim(f, b-word)
		}
	}
	return s
}

// claim gives one byte of the last word to a field.
func (s *rawCopy) claim(field *slot, offset uintptr) {
	parts := &s.parts[len(s.parts)-1]
	if n := len(*parts); n == 0 || (*parts)[n-1].slot != field {
		*parts = append(*parts, wordPart{slot: field})
	}
	var bytes [8]byte
	bytes[offset] = 0xff
	(*parts)[len(*parts)-1].bits |= binary.NativeEndian.Uint64(bytes[:])
}

func rawWord(v unsafe.Pointer, offset uint32) uint64 {
	return binary.NativeEndian.Uint64((*[8]byte)(unsafe.Add(v, offset))[:])
}

// refresh brings a row's copy up to date with v, and appends to dst the fields that
// need a look.
func (s *rawCopy) refresh(dst []*slot, r rowData, v unsafe.Pointer) []*slot {
	copied := unsafe.Slice(r.word(s.start), len(s.words))
	var last *slot
	for i := s.next(0, copied, v); i < len(copied); i = s.next(i+1, copied, v) {
		word := rawWord(v, s.words[i])
		difference := word ^ copied[i]
		copied[i] = word
		for _, part := range s.parts[i] {
			if part.bits&difference != 0 && part.slot != last {
				dst, last = append(dst, part.slot), part.slot
			}
		}
	}
	if len(s.always) > 0 {
		dst = append(dst, s.always...)
	}
	return dst
}

// next returns the first word, from i on, in which v differs from the copy.
func (s *rawCopy) next(i int, copied []uint64, v unsafe.Pointer) int {
	offsets := s.words[:len(copied)]
	for uint(i) < uint(len(copied)) && rawWord(v, offsets[i]) == copied[i] {
		i++
	}
	return i
}
