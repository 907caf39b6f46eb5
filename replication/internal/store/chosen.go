package store

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
)

// A field or a subobject can be shown to a list of chosen connections. Its condition then admits
// nobody, so whatever looks only at traits, as the caches and the shared updates do, keeps it secret.

// A Recipient is whom an actor is encoded for.
type Recipient struct {
	Traits layout.Traits
	// Conn is zero for one that no list can have.
	Conn Handle
}

// With returns the recipient with more traits.
func (r Recipient) With(traits layout.Traits) Recipient { return Recipient{r.Traits | traits, r.Conn} }

// A chosenList has connections in order, some of which may have gone. It is never changed in place.
type chosenList []Handle

func compareHandles(a, b Handle) int {
	return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Generation, b.Generation))
}

func newChosenList(conns []Handle) chosenList {
	list := slices.Compact(slices.SortedFunc(slices.Values(conns), compareHandles))
	return slices.DeleteFunc(list, func(conn Handle) bool { return conn == Handle{} })
}

func (l chosenList) has(conn Handle) bool {
	_, found := slices.BinarySearchFunc(l, conn, compareHandles)
	return found
}

// choices are the connections that any list of an actor or of its subobjects has. Each has a
// version, so that a change to a list opens the actor again only for those that it concerns.
type choices struct {
	chosen     map[Handle]choice
	lastChoice uint32
}

type choice struct {
	lists   int
	version uint32 // never zero
}

// ShowTo has a field, a nested struct or, with "", a whole subobject seen by some connections and
// no others, in place of its condition. It reports whether clients may have to be told.
func (o *Object) ShowTo(field string, conns []Handle) (changed bool, err error) {
	return o.setSight(field, layout.Never(), newChosenList(conns))
}

// ChosenForField returns the connections that a field is shown to. They must not be changed.
func (o *Object) ChosenForField(field int) []Handle {
	if !o.HasOwnConditions() || o.extras.conditions.chosen == nil {
		return nil
	}
	return o.extras.conditions.chosen[field]
}

// ChosenForWhole is [Object.ChosenForField] for a whole subobject, without its parents' lists.
func (o *Object) ChosenForWhole() []Handle { return o.extras.part.chosen }

// VisibleTo is [Object.Visible] with the fields that the recipient is chosen for. The result may be in room.
func (o *Object) VisibleTo(r Recipient, room *layout.Mask) layout.Mask {
	visible := o.Visible(r.Traits)
	if r.Conn == (Handle{}) || !o.HasOwnConditions() {
		return visible
	}
	*room = append((*room)[:0], visible...)
	c := o.extras.conditions
	for field, list := range c.chosen {
		if list.has(r.Conn) && !c.off.Has(field) {
			room.Set(field)
		}
	}
	return *room
}

// replaceList replaces one of the object's lists, and reports whether that is a change.
func (o *Object) replaceList(list *chosenList, with chosenList) (changed bool) {
	old, x, isNews := *list, &o.Root().more().choices, !o.isUnseenPart()
	*list = with
	for _, conn := range with {
		if !old.has(conn) {
			x.count(conn, 1, isNews)
		}
	}
	for _, conn := range old {
		if !with.has(conn) {
			x.count(conn, -1, isNews)
		}
	}
	return !slices.Equal(old, with)
}

// releaseLists is for a subobject that is detached. Its removal is all the news that clients need.
func (o *Object) releaseLists() {
	release := func(list chosenList) {
		for _, conn := range list {
			o.Root().extras.count(conn, -1, false)
		}
	}
	release(o.extras.part.chosen)
	if c := o.extras.conditions; c != nil {
		for _, list := range c.chosen {
			release(list)
		}
	}
}

// count notes that one list more, or one fewer, has a connection.
func (x *choices) count(conn Handle, lists int, isNews bool) {
	c := x.chosen[conn]
	c.lists += lists
	if c.lists == 0 {
		delete(x.chosen, conn)
		return
	}
	if isNews || c.version == 0 {
		x.lastChoice = max(x.lastChoice+1, 1)
		c.version = x.lastChoice
	}
	if x.chosen == nil {
		x.chosen = map[Handle]choice{}
	}
	x.chosen[conn] = c
}
