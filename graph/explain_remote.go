package graph

import "slices"

// A forecast explains actors to a connection that a gateway plans. No step here gathers for
// that, so it asks the nodes and the filters itself, as the gateway's step does.
type forecast struct {
	*Graph
	conn     *conn
	gathered []gatheredList
	made     map[Actor]*Explanation
}

func (g *Graph) newForecast(c *conn) *forecast {
	v := View{conn: c}
	for _, n := range slices.Concat(g.nodes, c.nodes) {
		v.context = gatherContext{node: n}
		g.callGather(n, &v)
	}
	return &forecast{g, c, v.gathered, map[Actor]*Explanation{}}
}

func (f *forecast) explain(a Actor) *Explanation {
	if e := f.made[a]; e != nil {
		return e
	}
	e := new(f.newExplanation(a, f.conn))
	f.made[a] = e
	if e.Carrier != (Actor{}) && !f.explain(e.Carrier).Relevant {
		e.ofCarrier = f.explain(e.Carrier)
	}
	barred := e.Veto != NoVeto || e.ofCarrier != nil || f.IsTornOff(a)
	var ways []Cause
	add := func(s Source, node *entry, list *List) {
		s.Holds = !barred && !s.OutOfRange && !s.FilteredOut
		e.Sources, ways, e.Relevant = append(e.Sources, s), append(ways, e.causeOf(s, node, list)), e.Relevant || s.Holds
	}
	for p := range f.places(a.Index) {
		for _, from := range f.gathered {
			if from.list == p.block.list {
				s := Source{Node: from.node.name, OutOfRange: from.list.Culls() && (len(f.conn.viewpoints) == 0 || e.Distance > e.Settings.CullDistance)}
				s.FilteredOut = !s.OutOfRange && !f.allows(from.wrapping(), a)
				add(s, from.node, from.list)
			}
		}
	}
	for _, s := range f.unlistedSources(e) {
		add(s, nil, nil)
	}
	f.findCauses(e, f.conn, ways)
	return e
}

func (f *forecast) allows(around wrapping, a Actor) (allowed bool) {
	defer f.faults.catch("a filter's predicate")
	return !slices.ContainsFunc(around.filters[:], func(filter *Filter) bool { return filter != nil && !filter.allow(f.conn.handle, a) })
}

// unlistedSources returns those that are no node's.
func (f *forecast) unlistedSources(e *Explanation) (sources []Source) {
	route, pawn := f.routeOf(e.Actor), f.conn.pawn
	if e.Owner == e.Conn && (len(route) == 0 || e.Actor == pawn) {
		sources = append(sources, Source{Own: true})
	}
	for under := f.Carrier(pawn); under != (Actor{}); under = f.Carrier(under) {
		if under == e.Actor {
			sources = append(sources, Source{CarriesPawn: true})
		}
	}
	parents := f.Parents(e.Actor)
	if e.Carrier != (Actor{}) && !slices.ContainsFunc(route, func(node *entry) bool { return node.filters }) {
		parents = append(slices.Clone(parents), e.Carrier)
	}
	for _, parent := range parents {
		if f.explain(parent).Relevant {
			sources = append(sources, Source{Parent: parent})
		}
	}
	return sources
}
