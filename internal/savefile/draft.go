package savefile

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
)

// A Draft is a save in memory. Adding to it is quick, and sorting is left to [Draft.WriteTo],
// which another goroutine can do. Of players with one identity, it writes the first.
type Draft struct {
	Header
	World World

	// chunks hold the objects' records. They never grow, so no frame has to copy one.
	chunks  [][]byte
	objects int
}

// Add copies an object into the draft.
func (d *Draft) Add(o *Object) {
	const firstChunk, largestChunk = 1 << 10, 256 << 10
	size := 5*binary.MaxVarintLen64 + len(o.State) + len(o.Facts) + len(o.PlacedState)
	last := len(d.chunks) - 1
	if last < 0 || cap(d.chunks[last])-len(d.chunks[last]) < size {
		usual := min(firstChunk<<min(len(d.chunks), 16), largestChunk)
		d.chunks = append(d.chunks, make([]byte, 0, max(size, usual)))
		last++
	}
	b := binary.AppendUvarint(d.chunks[last], uint64(o.ID))
	b = binary.AppendUvarint(b, uint64(o.Class))
	b = exact.AppendBytes(b, o.State)
	b = exact.AppendBytes(b, o.Facts)
	d.chunks[last] = exact.AppendBytes(b, o.PlacedState)
	d.objects++
}

func readObject(in *exact.Input) Object {
	return Object{ID: layout.ID(in.Uvarint()), Class: int(min(in.Uvarint(), math.MaxInt32)), State: in.Bytes(), Facts: in.Bytes(), PlacedState: in.Bytes()}
}

// A span is where an object's record is. It holds no pointer for the collector to follow.
type span struct {
	id       layout.ID
	chunk    int
	from, to int
}

func (d *Draft) sortedObjects() (spans []span, size int64) {
	spans = make([]span, 0, d.objects)
	for i, chunk := range d.chunks {
		for in := (exact.Input{Rest: chunk}); len(in.Rest) > 0; {
			from := len(chunk) - len(in.Rest)
			id := readObject(&in).ID
			spans = append(spans, span{id, i, from, len(chunk) - len(in.Rest)})
		}
		size += int64(len(chunk))
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.id, b.id) })
	return spans, size
}

func (w *World) sort() {
	slices.SortStableFunc(w.Players, func(a, b Player) int { return cmp.Compare(a.Identity, b.Identity) })
	w.Players = slices.CompactFunc(w.Players, func(a, b Player) bool { return a.Identity == b.Identity })
	slices.SortFunc(w.Tombstones, func(a, b Tombstone) int { return cmp.Compare(a.ID, b.ID) })
	w.Tombstones = slices.CompactFunc(w.Tombstones, func(a, b Tombstone) bool { return a.ID == b.ID })
}

// WriteTo writes the save, and returns its size.
func (d *Draft) WriteTo(out io.Writer) (int64, error) {
	d.WorldType, d.FactsType = &worldCodec().Type, &factsCodec().Type
	header, err := json.Marshal(d.Header)
	if err != nil {
		return 0, err
	}
	d.World.sort()
	world, _ := worldCodec().Append(nil, layout.PtrTo(&d.World)) // no type within it has methods that could fail
	var data []byte
	for _, datum := range d.Data {
		data = exact.AppendBytes(data, datum.Value)
	}
	spans, objectsSize := d.sortedObjects()
	start := [][]byte{
		sectionStart(headerSection, int64(len(header))), header,
		sectionStart(worldSection, int64(len(world))), world,
		sectionStart(dataSection, int64(len(data))), data,
		sectionStart(objectsSection, objectsSize),
	}
	body := objectsSize
	for _, part := range start {
		body += int64(len(part))
	}

	w := newBlockWriter(out, body)
	for _, part := range start {
		w.write(part)
	}
	for _, s := range spans {
		w.write(d.chunks[s.chunk][s.from:s.to])
	}
	return fileSize(body), w.close()
}
