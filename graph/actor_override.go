package graph

// Set overrides some of an actor's settings, keeping its earlier overrides.
// With no settings, it returns the actor to those of its class.
func (g *Graph) Set(a Actor, settings ...Setting) error {
	if err := g.editable(a); err != nil {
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
	if len(settings) > 0 {
		g.linkConn(a, c)
	}
	g.override(a, on, settings)
	return nil
}

// override adds to a connection's settings for an actor or, with none, removes them.
func (g *Graph) override(a Actor, on Conn, settings []Setting) {
	g.catchUp(a.Index)
	x := g.extrasFor(a.Index)
	if x.overrides == nil {
		x.overrides = &overrides{byConn: map[Conn]*override{}}
	}
	old := x.overrides.remove(on)
	if len(settings) > 0 {
		settings = merge(old, settings)
		x.overrides.add(on, &override{settings, g.actors[a.Index].settings.with(g.config.TickRate, settings)})
	}
	if len(x.overrides.byConn) == 0 {
		x.overrides = nil
	}
	g.actors[a.Index].set(overridden, x.overrides != nil)
	g.followSettings(a)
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
		if o := g.details[index].extras.overrides.byConn[on]; o != nil {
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
		if x.overrides != nil {
			x.overrides.resolve(actor.settings, g.config.TickRate)
		}
	}
	g.followSettings(a)
}

func (g *Graph) followSettings(a Actor) {
	g.reschedule(a.Index)
	g.reshape(a)
	g.alert(a)
}
