package graph

// A level is a part of the world that clients stream in and out.
type level struct {
	name  string
	id    uint32
	users int // actors in it, and connections that have it loaded
}

// levelTable numbers the levels in use, and forgets those that are not.
type levelTable struct {
	byName map[string]*level
	byID   []*level
	ids    slots
}

func (t *levelTable) acquire(name string) *level {
	l := t.byName[name]
	if l == nil {
		if t.byName == nil {
			t.byName = map[string]*level{}
		}
		l = &level{name: name, id: t.ids.take()}
		if int(l.id) == len(t.byID) {
			t.byID = append(t.byID, nil)
		}
		t.byName[name], t.byID[l.id] = l, l
	}
	l.users++
	return l
}

func (t *levelTable) release(l *level) {
	l.users--
	if l.users == 0 {
		delete(t.byName, l.name)
		t.byID[l.id] = nil
		t.ids.give(l.id)
	}
}

// SetLevel puts an actor in a streaming level, or with "" in none. It is then
// relevant only to connections that have that level loaded, in every node.
func (g *Graph) SetLevel(a Actor, name string) error {
	if err := g.editable(a); err != nil {
		return err
	}
	g.setLevel(a.Index, name)
	if g.details[a.Index].extras != nil {
		g.vetoesChanged(a)
	}
	return nil
}

func (g *Graph) setLevel(index uint32, name string) {
	if x := g.details[index].extras; x != nil && x.level != nil {
		g.levels.release(x.level)
		x.level = nil
	}
	if name != "" {
		g.extrasFor(index).level = g.levels.acquire(name)
	}
}

// SetLevelLoaded says that a connection has loaded a level, or unloaded it.
func (g *Graph) SetLevelLoaded(on Conn, name string, loaded bool) error {
	c, err := g.writableConn(on)
	if err != nil {
		return err
	}
	l := g.levels.byName[name]
	if loaded == (l != nil && c.levels.Contains(l.id)) {
		return nil
	}
	if loaded {
		c.levels.Set(g.levels.acquire(name).id)
		c.renewView()
	} else {
		c.levels.Remove(l.id)
		g.levels.release(l)
	}
	c.recheck = true
	return nil
}
