package follow

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Facts name players and other actors, which may not be here. So an actor keeps its facts, and
// they are applied again whenever something that they name arrives.

// links are what an actor keeps for that.
type links struct {
	facts     *relay.Facts               // nil if they are zero
	rules     map[layout.ID]*relay.Rules // by object; nil for one whose rules have just ended
	names     []name
	stale     bool
	isInNodes bool // its facts have told a node of it
}

// A name is a player's or an actor's.
type name struct {
	player string
	actor  layout.ID
}

// A nameIndex has the actors whose links have each name.
type nameIndex map[name]map[*actor]struct{}

func (a *actor) ownLinks() *links {
	if a.links == nil {
		a.links = new(links)
	}
	return a.links
}

func (f *Follower) setRules(a *actor, object layout.ID, rules *relay.Rules) {
	if f.keepsGhosts || rules == nil && (a.links == nil || a.links.rules[object] == nil) {
		return
	}
	if a.ownLinks().rules == nil {
		a.links.rules = map[layout.ID]*relay.Rules{}
	}
	a.links.rules[object] = rules
	f.relink(a)
}

func (f *Follower) relink(a *actor) {
	if a.links != nil && !a.links.stale {
		a.links.stale, f.relinks = true, append(f.relinks, a)
	}
}

func (f *Follower) relinkNaming(n name) {
	for a := range f.namedBy[n] {
		f.relink(a)
	}
}

// Welcome is for a player that has just been given its connection.
func (f *Follower) Welcome(player string) { f.relinkNaming(name{player: player}) }

// Reassert applies an actor's facts again, in the next [Follower.Link].
func (f *Follower) Reassert(id layout.ID) {
	if a := f.actors[id]; a != nil {
		a.ownLinks()
		f.relink(a)
	}
}

// Link applies the frame's facts.
func (f *Follower) Link() {
	for _, p := range f.records {
		if p.o != nil && !f.keepsGhosts && f.captured == nil && (p.Events == nil || !p.Events.Destroyed) {
			f.report(p.actor, facts.In(f.graph).MirrorDormancy(facts.Handle(p.o.Handle()), p.Dormancy))
		}
	}
	stale := slices.DeleteFunc(f.relinks, func(a *actor) bool { return a.o == nil })
	slices.SortFunc(stale, func(a, b *actor) int { return cmp.Compare(a.o.ID(), b.o.ID()) })
	for _, a := range stale { // first, so that there is never a cycle on the way
		sheet := a.factsInForce()
		facts.In(f.graph).DropOtherParents(facts.Handle(a.inGraph()), sheet.Graph.DependsOn, f.Names())
		if carrier := a.o.Carrier(); carrier != nil && carrier.ID() != sheet.Carrier {
			f.report(a, f.host.Mount(a.o, nil))
		}
	}
	for _, a := range stale {
		f.link(a)
	}
	f.relinks = nil
}

func (a *actor) inGraph() graph.Actor { return graph.Actor(a.o.Handle()) }

func (f *Follower) report(a *actor, err error) {
	if err != nil {
		f.host.Report(a.o.Fault("", err))
	}
}

// factsInForce leaves out all that could bring a shell to anyone, and all but a ghost's place.
func (a *actor) factsInForce() (sheet relay.Facts) {
	if a.links.facts != nil {
		sheet = *a.links.facts
	}
	if a.o.IsGhost() {
		return relay.Facts{Graph: facts.Actor{Scope: sheet.Graph.Scope, Extents: sheet.Graph.Extents}, Carrier: sheet.Carrier}
	}
	if a.isShell {
		sheet.Graph.Groups, sheet.Graph.DependsOn, sheet.Graph.Owner, sheet.Carrier, sheet.Nodes = nil, nil, "", 0, nil
	}
	return sheet
}

func (f *Follower) link(a *actor) {
	f.unindex(a)
	a.links.stale = false
	sheet, names := a.factsInForce(), translator{f, a}
	var errs []error
	if sheet.SharedWith != "" {
		errs = append(errs, f.graph.AddGroup(sheet.SharedWith))
	}
	if f.captured != nil {
		errs = append(errs, facts.In(f.graph).MirrorOwnDormancy(facts.Handle(a.o.Handle()), sheet.Graph.Dormancy))
	}
	errs = append(errs, facts.In(f.graph).MirrorFacts(facts.Handle(a.inGraph()), &sheet.Graph, names), f.linkNodes(a, sheet.Nodes, names))
	if audience := a.o.Audience(); audience.Group != sheet.SharedWith || audience.Autonomous != sheet.Autonomous {
		f.host.SetAudience(a.o, store.Audience{Owner: audience.Owner, Group: sheet.SharedWith, Autonomous: sheet.Autonomous})
	}
	if carrier := f.world.Actor(store.Handle(names.Actor(uint64(sheet.Carrier)))); carrier != a.o.Carrier() {
		errs = append(errs, f.host.Mount(a.o, carrier))
	}
	for _, id := range slices.Sorted(maps.Keys(a.links.rules)) {
		errs = append(errs, f.applyRules(a, id, names))
	}
	f.report(a, errors.Join(errs...))
}

// applyRules takes a condition that it cannot read to admit nobody.
func (f *Follower) applyRules(a *actor, id layout.ID, names translator) (mistake error) {
	rules, o := a.links.rules[id], a.object(id)
	if rules == nil {
		delete(a.links.rules, id)
		rules = new(relay.Rules)
	}
	sight := func(s relay.Sight, off bool) store.Sight {
		condition, err := layout.ParseCondition(s.Condition)
		if err != nil {
			condition, mistake = layout.Never(), err
		}
		chosen := make([]store.Handle, len(s.Chosen))
		for i, player := range s.Chosen {
			chosen[i] = store.Handle(names.Conn(player))
		}
		return store.Sight{Condition: condition, Chosen: chosen, Off: off}
	}
	fields := make(map[int]store.Sight, len(rules.Fields))
	for _, rule := range rules.Fields {
		fields[rule.Field] = sight(rule.Sight, rule.Off)
	}
	if o.SetSights(sight(rules.Whole, false), fields) {
		f.host.Republish(a.o)
	}
	return mistake
}

func (f *Follower) unindex(a *actor) {
	for _, n := range a.links.names {
		delete(f.namedBy[n], a)
		if len(f.namedBy[n]) == 0 {
			delete(f.namedBy, n)
		}
	}
	a.links.names = a.links.names[:0]
}

// Names returns what turns the names in facts into handles, and back.
func (f *Follower) Names() facts.Translator { return translator{Follower: f} }

// A translator notes each name that it is asked for as one of an actor's, if it has an actor.
type translator struct {
	*Follower
	asker *actor
}

func (t translator) note(n name) {
	if _, noted := t.namedBy[n][t.asker]; noted || t.asker == nil || n == (name{}) {
		return
	}
	if t.namedBy[n] == nil {
		t.namedBy[n] = map[*actor]struct{}{}
	}
	t.namedBy[n][t.asker] = struct{}{}
	t.asker.links.names = append(t.asker.links.names, n)
}

// Actor implements [facts.Handles].
func (t translator) Actor(id uint64) facts.Handle {
	t.note(name{actor: layout.ID(id)})
	if a := t.actors[layout.ID(id)]; a != nil {
		return facts.Handle(a.o.Handle())
	}
	return facts.Handle{}
}

// Conn implements [facts.Handles].
func (t translator) Conn(player string) facts.Handle {
	t.note(name{player: player})
	return facts.Handle(t.host.ConnOf(player))
}

// ID implements [facts.Names].
func (t translator) ID(handle facts.Handle) uint64 {
	if o := t.world.Actor(store.Handle(handle)); o != nil {
		return uint64(o.ID())
	}
	return 0
}

// Identity implements [facts.Names].
func (t translator) Identity(conn facts.Handle) string { return t.host.NameOf(store.Handle(conn)) }
