package shadow

import (
	"slices"
	"unsafe"
)

const rowsPerPage = 1024

// pages hold a table's rows. A large table grows a page at a time, so it copies nothing
// and has little room to spare. Only the first page starts short, and doubles.
type pages struct {
	starts []unsafe.Pointer
	stride int // the words in a row
	room   int // for so many rows
}

// data is for a row that the table has given out. It checks only that its page exists.
func (p *pages) data(row Row) rowData {
	return rowData{unsafe.Add(p.starts[row/rowsPerPage], 8*p.stride*int(row%rowsPerPage))}
}

func (p *pages) wordsOf(row Row) []uint64 { return unsafe.Slice(p.data(row).word(0), p.stride) }

// reserve makes room for so many rows in all.
func (p *pages) reserve(rows int) {
	for p.room < min(rows, rowsPerPage) {
		room := max(2*p.room, 1)
		first := alignedWords(room * p.stride)
		if p.room > 0 {
			copy(first, unsafe.Slice(p.data(0).word(0), p.room*p.stride))
		}
		p.starts, p.room = append(p.starts[:0], unsafe.Pointer(&first[0])), room
	}
	for ; p.room < rows; p.room += rowsPerPage {
		p.starts = append(p.starts, unsafe.Pointer(&alignedWords(rowsPerPage * p.stride)[0]))
	}
}

// release lets go of the pages that so many rows do not need.
func (p *pages) release(rows int) {
	if needed := (rows + rowsPerPage - 1) / rowsPerPage; needed < len(p.starts) {
		p.starts, p.room = slices.Delete(p.starts, needed, len(p.starts)), needed*rowsPerPage
	}
}

// alignedWords returns n words that start on a cache line. Large allocations do so
// as they come, and padding would cost each a page of the heap.
func alignedWords(n int) []uint64 {
	words := make([]uint64, n)
	if wordsToNextLine(words) != 0 {
		words = make([]uint64, n+lineWords)
	}
	return words[wordsToNextLine(words):][:n]
}

func wordsToNextLine(words []uint64) uintptr {
	return -uintptr(unsafe.Pointer(&words[0])) / 8 % lineWords
}
