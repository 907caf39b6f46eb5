package graph

// touchedBlocks says which blocks have changed this frame, in little enough
// memory to stay in the first-level cache. Blocks can share an ID: that only
// makes a connection look at one that has not changed.
type touchedBlocks struct {
	filter [blockIDs / 64]uint64
	blocks []*block
	lastID uint32
}

const blockIDs = 1 << 17

func (t *touchedBlocks) nextID() uint32 {
	t.lastID = (t.lastID + 1) % blockIDs
	return t.lastID
}

func (t *touchedBlocks) has(id uint32) bool { return t.filter[id%blockIDs/64]>>(id%64)&1 != 0 }

func (t *touchedBlocks) add(b *block) {
	if !b.touched {
		b.touched = true
		t.filter[b.id%blockIDs/64] |= 1 << (b.id % 64)
		t.blocks = append(t.blocks, b)
	}
}

func (t *touchedBlocks) reset() {
	for _, b := range t.blocks {
		b.dirty, b.special, b.replaced, b.maxCost, b.shifted, b.touched = 0, 0, 0, 0, false, false
		b.periodic, b.maxWait = 0, 0
		t.filter[b.id/64] = 0
	}
	clear(t.blocks)
	t.blocks = t.blocks[:0]
}
