package layout

import (
	"reflect"
	"unsafe"
)

// EntryNode returns the node of a map's key and value, side by side. It serves only to
// allocate and to assign them.
func (n *Node) EntryNode() *Node {
	t := reflect.StructOf([]reflect.StructField{{Name: "Key", Type: n.Key.Type}, {Name: "Value", Type: n.Elem.Type}})
	return &Node{Kind: KindStruct, Type: t, Size: t.Size(), flat: isFlat(t)}
}

// A MapWalk copies out the entries of a Go map one by one, in Go's order. It keeps the
// reflected values that this takes, since making them costs more than a small map's walk.
type MapWalk struct {
	of         *Node
	walked     reflect.Value // a variable of the map's type
	walkedAt   *unsafe.Pointer
	iterator   reflect.MapIter
	key, value reflect.Value // the fields of Entry

	// Entry is the latest key and value, laid out as [Node.EntryNode] says.
	Entry unsafe.Pointer
}

// Walk starts on the map at p. The walk is to be released after use.
func (n *Node) Walk(p unsafe.Pointer) *MapWalk {
	w, ok := n.walks.Get().(*MapWalk)
	if !ok {
		walked, entry := reflect.New(n.Type), reflect.New(n.EntryNode().Type)
		w = &MapWalk{
			of: n, walked: walked.Elem(), walkedAt: (*unsafe.Pointer)(walked.UnsafePointer()),
			key: entry.Elem().Field(0), value: entry.Elem().Field(1), Entry: entry.UnsafePointer(),
		}
	}
	*w.walkedAt = *(*unsafe.Pointer)(p) // a map is one pointer
	w.iterator.Reset(w.walked)
	return w
}

// Len returns how many entries the map has.
func (w *MapWalk) Len() int { return w.walked.Len() }

// Next loads the next entry, which must exist.
func (w *MapWalk) Next() {
	w.iterator.Next()
	w.key.SetIterKey(&w.iterator)
	w.value.SetIterValue(&w.iterator)
}

// Release gives the walk back for reuse.
func (w *MapWalk) Release() { w.of.walks.Put(w) }
