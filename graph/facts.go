package graph

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
)

// Facts is for repgraph's own saves, cluster and captures, and is no part of the API: no other
// module can name its argument.
func (g *Graph) Facts(facts.Key) facts.Graph { return keeper{g} }

// A keeper is a graph as a [facts.Graph], which describes its methods. Those of this file read facts.
type keeper struct{ *Graph }

var settingNames = [...]string{
	setPeriod: "period_frames", setFrequency: "frequency", setCullDistance: "cull_distance", setNoCull: "no_cull",
	setHysteresis: "hysteresis", setCloseFrames: "close_frames", setPriority: "priority", setCull2D: "cull_2d",
	setKeep: "keep", setAutoFlush: "auto_flush",
}

func (g keeper) WatchFacts(f func(actor facts.Handle)) { g.factsWatcher = f }

func (g *Graph) beforeFactsChange(a Actor) {
	if g.factsWatcher != nil {
		g.factsWatcher(facts.Handle(a))
	}
	g.tellFollower(a)
}

// editable is writable for a call that may change the actor's facts.
func (g *Graph) editable(a Actor) error {
	err := g.writable(a)
	if err == nil {
		g.beforeFactsChange(a)
	}
	return err
}

// beforeClassDormancyChanges is needed since an actor keeps its mode, and its facts have that
// only if it is not its class's.
func (g *Graph) beforeClassDormancyChanges(c *class) {
	for i := 0; (g.factsWatcher != nil || len(g.followers) > 0) && i < len(g.details); i++ {
		if a := g.handle(uint32(i)); g.details[i].class == c && g.Alive(a) {
			g.beforeFactsChange(a)
		}
	}
}

func (g *Graph) beforeConnGoes(c *conn) {
	for a := range c.linkedActors {
		g.beforeFactsChange(a)
	}
}

func (g keeper) ReadLastingFacts(actor facts.Handle, f *facts.Actor, names facts.Names) (mayHaveAny bool) {
	a := Actor(actor)
	mayHaveAny = g.ReadFacts(actor, f, names)
	if f.TornOff {
		f.Groups, f.DependsOn = nil, nil
	}
	if f.DependsOn != nil && len(g.changes.tornOff) > 0 {
		f.DependsOn = nil
		for _, parent := range g.details[a.Index].extras.parents {
			if !g.actors[parent.Index].is(tearingOff) {
				f.DependsOn = append(f.DependsOn, names.ID(facts.Handle(parent)))
			}
		}
		slices.Sort(f.DependsOn)
	}
	return mayHaveAny
}

func (g keeper) ReadFacts(actor facts.Handle, f *facts.Actor, names facts.Names) (mayHaveAny bool) {
	a := Actor(actor)
	state, d := &g.actors[a.Index], &g.details[a.Index]
	f.TornOff = state.is(tearingOff | tornOff)
	if d.dormancy != d.class.Dormancy {
		f.Dormancy = d.dormancy.String()
	}
	if len(g.groups) > 0 {
		for p := range g.places(a.Index) {
			if gr := p.block.list.group; gr != nil {
				f.Groups = append(f.Groups, gr.name)
			}
		}
		slices.Sort(f.Groups)
	}
	x := d.extras
	if x == nil {
		return f.TornOff || f.Dormancy != "" || f.Groups != nil
	}
	if state.is(boxed) {
		f.Extents = new(x.halfSize)
	}
	f.Settings = settingFacts(x.settings)
	x.vetoes.read(f)
	x.ownership.read(f, names)
	for _, parent := range x.parents {
		f.DependsOn = append(f.DependsOn, names.ID(facts.Handle(parent)))
	}
	slices.Sort(f.DependsOn)
	if len(x.linkedConns) > 0 {
		f.Links = g.linkFacts(x, names)
	}
	return true
}

func settingFacts(settings []Setting) (named []facts.Setting) {
	for _, s := range settings {
		if s.kind != 0 {
			named = append(named, facts.Setting{Name: settingNames[s.kind], Value: s.value})
		}
	}
	return named
}

func (s keySet) numbers() (numbers []uint64) {
	for _, key := range s {
		numbers = append(numbers, uint64(key))
	}
	return numbers
}

func (v *vetoes) read(f *facts.Actor) {
	f.Scope, f.OwnerOnly, f.HiddenFromRemoved = uint32(v.scope), v.ownerOnly, v.removedGroups.numbers()
	if v.level != nil {
		f.Level = v.level.name
	}
	for gr := range v.liveGroups {
		f.HiddenFromGroups = append(f.HiddenFromGroups, gr.name)
	}
	slices.Sort(f.HiddenFromGroups)
}

func (o *ownership) read(f *facts.Actor, names facts.Names) {
	f.EverOwned = o.everOwned
	if o.ownerActor != (Actor{}) {
		f.OwnerActor = names.ID(facts.Handle(o.ownerActor))
	}
	if o.possessed || o.ownerActor == (Actor{}) {
		f.Owner = names.Identity(facts.Handle(o.owner))
		f.Possessed = o.possessed && f.Owner != ""
	}
}

func (g *Graph) linkFacts(x *actorExtras, names facts.Names) (links []facts.Link) {
	x.linkedConns.Range(func(index uint32) {
		on := Conn{index, g.generations[index]}
		link := facts.Link{
			Identity: names.Identity(facts.Handle(on)), Hidden: x.hiddenFrom.Contains(index), Asleep: x.asleepOn.Contains(index),
			FormerGroups: x.formerMembers[on].numbers(),
		}
		if x.overrides != nil && x.overrides.byConn[on] != nil {
			link.Settings = settingFacts(x.overrides.byConn[on].settings)
		}
		if link.Identity != "" && (link.Hidden || link.Asleep || link.Settings != nil || link.FormerGroups != nil) {
			links = append(links, link)
		}
	})
	slices.SortStableFunc(links, func(a, b facts.Link) int { return cmp.Compare(a.Identity, b.Identity) })
	return links
}

func (g keeper) ConnFacts(conn facts.Handle, names facts.Names) (f facts.Conn) {
	c := g.conn(Conn(conn))
	if c == nil {
		return f
	}
	f.Scope, f.Bandwidth = uint32(c.scope), c.budget.bandwidth
	for _, gr := range c.groups {
		f.Groups = append(f.Groups, gr.name)
	}
	slices.Sort(f.Groups)
	for i := 0; c.explicit && i < len(c.viewers); i++ {
		v := c.viewers[i]
		viewer := facts.Viewer{Position: v.Position, Direction: v.Direction}
		if g.Alive(v.Target) {
			viewer.Target = names.ID(facts.Handle(v.Target))
		} else if v.Target != (Actor{}) {
			viewer.Position = g.viewerPosition(c, i)
		}
		f.Viewers = append(f.Viewers, viewer)
	}
	return f
}
