package graph

import (
	"cmp"
	"fmt"
	"slices"
)

// A Cause is something that brings an actor to a connection, or keeps it away.
type Cause struct {
	_ struct{}

	Kind CauseKind
	Veto Veto   // for [CauseVeto]
	Node string // the node that decides, if one does
	// Actor is the carrier or the parent.
	Actor Actor
	// Names are the groups, the volumes or the level that it is about.
	Names []string

	filters           bool // the node has a filter
	scope, connsScope Scope
}

// A CauseKind says what a [Cause] is about.
type CauseKind uint8

// The kinds of cause. Of several ways by which an actor could come, an explanation
// gives the one that is first here.
const (
	CauseNotYet     CauseKind = iota + 1 // something has changed that the last step did not act on
	CauseSeesAll                         // the connection gets every actor
	CausePawn                            // the connection's pawn rides on it
	CauseFilter                          // a node's filter turns it down
	CauseCarrier                         // it goes where its carrier goes
	CauseDistance                        // it is within its cull distance, or beyond it
	CauseNoViewer                        // there is no viewer to measure from
	CauseVolume                          // a viewer is in one of its volumes, or none is
	CauseParent                          // it goes where an actor that it depends on goes
	CauseGroup                           // the connection is in one of its groups, or in none
	CauseOwner                           // it goes to its owner
	CauseNode                            // a node has a rule of its own
	CauseNoRoute                         // it has no route, and has never had an owner
	CauseVeto                            // see [Cause.Veto]
	CauseTornOff                         // it is no longer replicated
	CauseReserved                        // the connection's client has yet to come
	CauseUnmirrored                      // this gateway has only the copy that a client was left with
)

var causeNames = [...]string{
	"not yet", "sees all", "pawn", "filter", "carrier", "distance", "no viewer", "volume",
	"parent", "group", "owner", "node", "no route", "veto", "torn off", "reserved", "unmirrored",
}

func (k CauseKind) String() string {
	if k < CauseNotYet || k > CauseUnmirrored {
		return fmt.Sprintf("cause %d", uint8(k))
	}
	return causeNames[k-1]
}

// An Explainer is a node that tells [Graph.Explain] what it goes by for an actor: the Kind,
// which is [CauseDistance], [CauseOwner], [CauseGroup] or [CauseVolume], and any Names. With
// the zero Cause, or without this, a [Culler] goes by distance and any other by its own rule.
type Explainer interface{ Explain(Actor) Cause }

// GroupsOf returns, in order, the groups that [Graph.SetInGroup] has put an actor in.
func (g *Graph) GroupsOf(a Actor) (names []string) {
	if !g.Alive(a) {
		return nil
	}
	for p := range g.places(a.Index) {
		if gr := p.block.list.group; gr != nil {
			names = append(names, gr.name)
		}
	}
	slices.Sort(names)
	return names
}

// criterion returns what a node goes by.
func (n *entry) criterion(a Actor) (cause Cause) {
	if explainer, ok := n.Node.(Explainer); ok {
		cause = explainer.Explain(a)
	}
	if cause.Kind == 0 && n.culls {
		cause.Kind = CauseDistance
	}
	cause.Kind, cause.Node, cause.filters = cmp.Or(cause.Kind, CauseNode), n.name, n.filters
	return cause
}

// causeOf returns what decides whether a source holds the actor, vetoes aside.
func (e *Explanation) causeOf(s Source, node *entry, list *List) Cause {
	switch {
	case s.Parent != Actor{} && s.Parent == e.Carrier:
		return Cause{Kind: CauseCarrier, Actor: s.Parent}
	case s.Parent != Actor{}:
		return Cause{Kind: CauseParent, Actor: s.Parent}
	case s.Own:
		return Cause{Kind: CauseOwner}
	case s.CarriesPawn:
		return Cause{Kind: CausePawn}
	case node == nil:
		return Cause{Kind: CauseSeesAll}
	case s.FilteredOut && !s.OutOfRange:
		return Cause{Kind: CauseFilter, Node: node.name}
	case list.Culls():
		return Cause{Kind: CauseDistance, Node: node.name, filters: node.filters}
	case list.group != nil:
		return Cause{Kind: CauseGroup, Node: node.name, Names: []string{list.group.name}}
	}
	cause := node.criterion(e.Actor)
	if cause.Kind == CauseDistance || cause.Kind == CauseOwner && e.Owner != e.Conn {
		return Cause{Kind: CauseNode, Node: node.name} // this list goes by something else
	}
	return cause
}

// findCauses sets Cause and Also, given what each of the sources goes by.
func (g *Graph) findCauses(e *Explanation, c *conn, ways []Cause) {
	var causes []Cause
	switch {
	case e.Relevant:
		causes = e.whatBrings(ways)
	case !c.hasJoined():
		causes = []Cause{{Kind: CauseReserved}}
	case g.IsTornOff(e.Actor):
		causes = []Cause{{Kind: CauseTornOff}}
	case g.extrasOf(e.Actor) != nil && g.extrasOf(e.Actor).parked:
		causes = []Cause{{Kind: CauseUnmirrored}}
	case !c.SeesAll:
		causes = g.whatBars(e, c, ways)
	}
	e.Cause = Cause{Kind: CauseNotYet}
	if len(causes) > 0 {
		e.Cause, e.Also = causes[0], causes[1:]
	}
}

// whatBrings returns the first of the ways that hold the actor, if any does.
func (e *Explanation) whatBrings(ways []Cause) []Cause {
	var holding []Cause
	for i, way := range ways {
		hasLeft := way.Kind == CauseDistance && e.Distance > e.Settings.CullDistance+e.Settings.Hysteresis
		if e.Sources[i].Holds && !hasLeft {
			holding = append(holding, way)
		}
	}
	return firstCause(holding)
}

func firstCause(causes []Cause) []Cause {
	if len(causes) == 0 {
		return nil
	}
	return []Cause{slices.MinFunc(causes, func(a, b Cause) int { return cmp.Compare(a.Kind, b.Kind) })}
}

// whatBars returns all that must change for an actor to be relevant.
func (g *Graph) whatBars(e *Explanation, c *conn, ways []Cause) []Cause {
	causes := g.vetoCauses(e.Actor, c)
	if e.Carrier != (Actor{}) {
		if e.ofCarrier != nil {
			causes = append(causes, Cause{Kind: CauseCarrier, Actor: e.Carrier})
		}
		if !slices.ContainsFunc(g.routeOf(e.Actor), func(node *entry) bool { return node.filters }) {
			return causes // its carrier would bring it
		}
	}
	for _, way := range firstCause(g.closedWays(e, c, ways)) {
		saidAlready := way.Kind == CauseOwner && slices.ContainsFunc(causes, func(o Cause) bool { return o.Veto == VetoOwnerOnly })
		if !saidAlready {
			causes = append(causes, way)
		}
	}
	return causes
}

// vetoCauses returns all of an actor's own vetoes, where [Graph.veto] stops at the first.
func (g *Graph) vetoCauses(a Actor, c *conn) (causes []Cause) {
	x := g.extrasOf(a)
	if x == nil {
		return nil
	}
	if x.level != nil && !c.levels.Contains(x.level.id) {
		causes = append(causes, Cause{Kind: CauseVeto, Veto: VetoLevel, Names: []string{x.level.name}})
	}
	if x.scope != 0 && x.scope != c.scope {
		causes = append(causes, Cause{Kind: CauseVeto, Veto: VetoScope, scope: x.scope, connsScope: c.scope})
	}
	if x.hiddenFrom.Contains(c.handle.Index) {
		causes = append(causes, Cause{Kind: CauseVeto, Veto: VetoHidden})
	}
	if x.hidesFrom(c) {
		cause := Cause{Kind: CauseVeto, Veto: VetoGroup}
		for _, gr := range c.groups {
			if _, hidden := x.liveGroups[gr]; hidden || x.removedGroups.has(gr.key) {
				cause.Names = append(cause.Names, gr.name)
			}
		}
		causes = append(causes, cause)
	}
	if x.ownerOnly && x.owner != c.handle {
		causes = append(causes, Cause{Kind: CauseVeto, Veto: VetoOwnerOnly})
	}
	return causes
}

// closedWays returns why each way by which an actor could come is closed, or nil if one is open.
func (g *Graph) closedWays(e *Explanation, c *conn, gathered []Cause) (closed []Cause) {
	inRange := len(c.viewpoints) > 0 && e.Distance <= e.Settings.CullDistance
	for _, way := range gathered {
		switch {
		case way.Kind == CauseCarrier: // it does not bring a rider past a filter
		case way.Kind == CauseFilter, way.Kind == CauseDistance && !inRange:
			closed = append(closed, way)
		default:
			return nil
		}
	}
	for _, way := range g.possibleWays(e.Actor) {
		switch {
		case slices.ContainsFunc(gathered, func(o Cause) bool { return o.Node != "" && o.Node == way.Node }):
		case way.Kind == CauseDistance && inRange, way.Kind == CauseOwner && e.Owner == c.handle:
			return nil
		case c.stage == idle && !c.remote && (way.Kind == CauseNode || way.Kind == CauseGroup || way.Kind == CauseVolume):
			return nil // the node has not been asked
		default:
			closed = append(closed, way)
		}
	}
	for i, way := range closed {
		if len(c.viewpoints) == 0 && (way.Kind == CauseDistance || way.Kind == CauseVolume) {
			closed[i].Kind = CauseNoViewer
		}
	}
	return closed
}

// possibleWays returns what an actor's route, groups, parents and owner go by.
func (g *Graph) possibleWays(a Actor) (ways []Cause) {
	route, x := g.routeOf(a), g.extrasOf(a)
	for _, node := range g.nodes {
		// A node off the route has the actor only if it can say where.
		if way := node.criterion(a); slices.Contains(route, node) || len(way.Names) > 0 {
			ways = append(ways, way)
		}
	}
	if x != nil {
		for _, parent := range x.parents {
			ways = append(ways, Cause{Kind: CauseParent, Actor: parent})
		}
	}
	switch {
	case len(route) > 0:
		return ways
	case x != nil && x.everOwned:
		return append(ways, Cause{Kind: CauseOwner})
	}
	return append(ways, Cause{Kind: CauseNoRoute})
}
