package saving

import (
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A checker finds what would stop a restore halfway: a clash with the world, or records
// that contradict each other.
type checker struct {
	host    Host
	classes map[string]bool // that the graph knows
	trees   map[layout.ID]treePlace
	sites   map[site]bool
	keys    map[classKey]bool
}

// A treePlace is where an object is among its actor's subobjects.
type treePlace struct {
	root   layout.ID
	depth  int
	placed bool
}

// A site is a placed name in the world or, with a root, within one actor.
type site struct {
	root layout.ID
	key  wire.Key
}

type classKey struct {
	class *store.Class
	key   any
}

func check(l *Loaded, host Host) error {
	c := checker{host: host, classes: map[string]bool{}, trees: map[layout.ID]treePlace{}, sites: map[site]bool{}, keys: map[classKey]bool{}}
	for name := range host.Graph.Classes() {
		c.classes[name] = true
	}
	for i := range l.Objects {
		if o := &l.Objects[i]; o.Facts != nil && o.Facts.Parent != 0 {
			c.trees[layout.ID(o.Facts.Parent)] = treePlace{} // only parents need a place
		}
	}
	for i := range l.Objects {
		o := &l.Objects[i]
		if err := c.checkObject(o); err != nil {
			return fault.In(o.Class.Def().Name, o.ID, err)
		}
	}
	if host.Merges {
		l.Tombstones = slices.DeleteFunc(l.Tombstones, c.isSuperseded)
	}
	for _, t := range l.Tombstones {
		if err := c.checkTombstone(t); err != nil {
			return fmt.Errorf("the destroyed actor %.80q: %w", t.Name, err)
		}
	}
	return nil
}

func (c *checker) checkObject(o *Object) error {
	def, f := o.Class.Def(), o.Facts
	if f == nil {
		f = &savefile.Facts{}
	}
	if other := c.host.World.Find(o.ID); other != nil {
		return fmt.Errorf("a living %s has its ID; destroy that first", other.Class().Def().Name)
	}
	if !def.Subobject && !c.classes[def.Name] {
		return errors.New("the server's graph has no such class")
	}
	if err := c.checkPlace(o, f); err != nil {
		return err
	}
	if o.Facts == nil {
		return nil
	}
	if err := c.checkKey(o); err != nil {
		return err
	}
	if f.Graph != nil {
		if err := facts.In(c.host.Graph).CheckFacts(f.Graph); err != nil {
			return err
		}
	}
	return checkConditions(f)
}

func (c *checker) checkPlace(o *Object, f *savefile.Facts) error {
	place := treePlace{root: o.ID, placed: f.Placed != nil}
	parent := c.trees[layout.ID(f.Parent)]
	switch {
	case !o.Class.Def().Subobject && (f.Parent != 0 || f.Condition != "" || len(f.ShownTo) > 0):
		return errors.New("it is an actor, and has a subobject's facts")
	case !o.Class.Def().Subobject:
	case parent.root == 0 || parent.depth == store.MaxDepth || place.placed && !parent.placed:
		return errors.New("the save has no parent that it can be attached to")
	case f.Graph != nil || f.Ride != nil || f.SharedWith != "" || f.Autonomous || f.PlacedNames != nil || place.placed && f.Placed.Level != "":
		return errors.New("it is a subobject, and has an actor's facts")
	default:
		place.root, place.depth = parent.root, parent.depth+1
	}
	if _, isParent := c.trees[o.ID]; isParent {
		c.trees[o.ID] = place
	}
	if !place.placed {
		return nil
	}
	at := wire.Placement(*f.Placed)
	if err := c.claimSite(parent.root, at); err != nil {
		return err
	}
	// A client never believes that a placed actor is back, once it has heard that it is gone.
	if there := c.host.World.Sites().Find(at.Key()); f.Parent == 0 && c.host.HasClients && !c.host.Merges && there != nil && there.Fate().ID >= o.ID {
		return fmt.Errorf("clients may have heard that %q is destroyed; restore it while there are none, "+
			"or once they have unloaded its level and Server.ForgetLevel has been called", at.Name)
	}
	return nil
}

// claimSite takes the root of a subobject, and zero for an actor.
func (c *checker) claimSite(root layout.ID, at wire.Placement) error {
	if err := at.Check(); err != nil {
		return err
	}
	claim := site{root, at.Key()}
	if c.sites[claim] {
		return fmt.Errorf("the save places %q twice", at.Name)
	}
	c.sites[claim] = true
	if there := c.host.World.Sites().Find(claim.key); root == 0 && there != nil && (there.Actor() != nil || there.Placement != at) {
		return fmt.Errorf("an actor is already placed as %q; restore first, and then place what Server.Placed does not know", at.Name)
	}
	return nil
}

func (c *checker) isSuperseded(t savefile.Tombstone) bool {
	key := wire.Placement{Level: t.Level, Name: t.Name}.Key()
	there := c.host.World.Sites().Find(key)
	return c.sites[site{key: key}] || there != nil && there.Actor() != nil
}

func (c *checker) checkTombstone(t savefile.Tombstone) error {
	if t.ID == 0 || t.ID > uint64(layout.MaxID) || !(t.Reach >= 0) {
		return errors.New("its ID or its reach is out of range")
	}
	return c.claimSite(0, wire.Placement{Level: t.Level, Name: t.Name})
}

func (c *checker) checkKey(o *Object) error {
	if o.Facts.Key == nil {
		return nil
	}
	claim := classKey{o.Class, store.SavedKey(*o.Facts.Key).Restored()}
	taken := c.keys[claim] || o.Class.Find(claim.key) != nil
	if taken && c.host.Merges {
		o.Facts.Key = nil
		return nil
	} else if taken {
		return fmt.Errorf("its key, %.80s, already finds another", o.Facts.Key.Value)
	}
	c.keys[claim] = true
	return nil
}

func checkConditions(f *savefile.Facts) error {
	for _, rule := range f.Fields {
		if rule.Condition == nil {
			continue
		}
		if _, err := layout.ParseCondition(*rule.Condition); err != nil {
			return err
		}
	}
	if f.Condition == "" {
		return nil
	}
	_, err := layout.ParseCondition(f.Condition)
	return err
}
