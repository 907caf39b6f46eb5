package graph

// An override is what one connection changes of an actor's settings.
type override struct {
	settings []Setting
	resolved Settings
}

// Set overrides some of an actor's settings, keeping its earlier overrides.
// With no settings, it returns the actor to those of its class.
func (g *Graph) Set(a Actor, settings ...Setting) error {
	if err := g.writable(a); err != nil {
		return err
	}
	if err := checkSettings(settings, g.config.TickRate); err != nil {
		return err
	}
	x := g.extrasFor(a.Index)
	if len(settings) == 0 {
		x.settings = nil
	}
	x.settings = merge(x.settings, settings)
	g.resolveSettings(a)
	return nil
}

// SetFor is [Graph.Set] for one connection alone.
func (g *Graph) SetFor(a Actor, on Conn, settings ...Setting) error {
	c, err := g.writablePair(a, on)
	if err != nil {
		return err
	}
	if err := checkSettings(settings, g.config.TickRate); err != nil {
		return err
	}
	x := g.extrasFor(a.Index)
	if len(settings) == 0 {
		delete(x.overrides, on)
	} else {
		if x.overrides == nil {
			x.overrides = map[Conn]*override{}
		}
		if x.overrides[on] == nil {
			x.overrides[on] = new(override)
		}
		x.overrides[on].settings = merge(x.overrides[on].settings, settings)
		g.linkConn(a, c)
	}
	g.resolveSettings(a)
	return nil
}

// Settings returns an actor's settings, before any connection's overrides.
func (g *Graph) Settings(a Actor) Settings {
	if !g.Alive(a) {
		return g.defaults
	}
	return *g.actors[a.Index].settings
}

func (g *Graph) settingsOn(index uint32, on Conn) *Settings {
	if g.actors[index].is(overridden) {
		if o := g.details[index].extras.overrides[on]; o != nil {
			return &o.resolved
		}
	}
	return g.actors[index].settings
}

// resolveSettings works an actor's settings out afresh and acts on the result.
func (g *Graph) resolveSettings(a Actor) {
	g.catchUp(a.Index)
	actor, d := &g.actors[a.Index], &g.details[a.Index]
	actor.settings = d.class.resolved
	if x := d.extras; x != nil {
		if len(x.settings) > 0 {
			actor.settings = new(actor.settings.with(g.config.TickRate, x.settings))
		}
		for _, o := range x.overrides {
			o.resolved = actor.settings.with(g.config.TickRate, o.settings)
		}
		actor.set(overridden, len(x.overrides) > 0)
	}
	g.reschedule(a.Index)
	g.reshape(a)
	g.alert(a)
}
