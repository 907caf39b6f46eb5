package graph

import "math"

// These are the graph's calls into the game's code. Each turns a panic into a
// fault. Where code is called for every actor, one deferred call covers a whole
// batch of them: see askSlots, paceSlots and callOnMove.

func (g *Graph) addTo(e *entry, a Actor) {
	defer g.faults.catch(e.label)
	e.Add(a)
}

func (g *Graph) removeFrom(e *entry, a Actor) {
	defer g.faults.catch(e.label)
	e.Remove(a)
}

func (g *Graph) callCulls(e *entry) bool {
	defer g.faults.catch(e.label)
	culler, ok := e.Node.(Culler)
	return ok && culler.Culls()
}

// callReach asks a node about some of its actors, or with none about any.
func (g *Graph) callReach(e *entry, actors ...Actor) (reach float64) {
	reach = math.Inf(1)
	defer g.faults.catch(e.label)
	bounded, ok := e.Node.(Bounded)
	for _, a := range actors {
		ok = ok && bounded.IsBounded(a)
	}
	if ok {
		reach = bounded.Reach()
	}
	return reach
}

func (g *Graph) callPrepare(e *entry) {
	defer g.faults.catch(e.label)
	if g.nodeClock != nil {
		defer g.charge(&e.preparing, g.nodeClock())
	}
	e.Node.(Preparer).Prepare()
}

// callGather takes back all that a node named if it panics, since it may have
// stopped short of a test. It is then not steady, and so is asked again.
func (g *Graph) callGather(e *entry, v *View) (steady bool) {
	before := len(v.gathered)
	defer func() {
		if value := recover(); value != nil {
			g.faults.addPanic(e.label, value)
			v.gathered, steady = v.gathered[:before], false
		}
	}()
	if g.nodeClock != nil {
		defer g.charge(&e.gathering, g.nodeClock())
	}
	return v.Gather(e.Node)
}

func (g *Graph) callNotify(e *entry, event Event) {
	defer g.faults.catch(e.label)
	e.Node.(Observer).Notify(event)
}

func (g *Graph) callClose(e *entry) {
	defer g.faults.catch(e.label)
	if closer, ok := e.Node.(Closer); ok {
		closer.Close()
	}
}

func (g *Graph) callListener(f func(Event), event Event) {
	defer g.faults.catch("an observer")
	f(event)
}

func (g *Graph) begin(phase Phase) {
	defer g.faults.catch("the probe")
	if g.probe != nil {
		g.probe.Begin(phase)
	}
}

func (g *Graph) callPlanned(p *Plan) {
	defer g.faults.catch("the probe")
	g.probe.Planned(p)
}
