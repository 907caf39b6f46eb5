package inspect

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/replication"
)

const (
	// scanPerVisit is how many actors are read in one visit. A larger world is
	// drawn from several frames.
	scanPerVisit = 1 << 15
	// maxDots is the most actors that are sent one by one; more go as a density.
	maxDots    = 16_000
	maxViewers = 16_000
	maxCells   = 4000
	maxVolumes = 256
)

// A picture is the map of one viewport. It travels as the length of its JSON,
// that JSON padded to four bytes, and then its tables, all little-endian.
// web/picture.js reads it.
type picture struct {
	Frame    graph.Frame `json:"frame"`
	Viewport viewport    `json:"viewport"`
	// Bounds holds every actor that has a position, or is nil if there is none.
	Bounds  *rectangle   `json:"bounds"`
	Classes []string     `json:"classes"`
	InView  int          `json:"inView"`
	Volumes []volumeView `json:"volumes"`
	// Focus is where the picked connection's viewers are, even out of view.
	Focus [][2]float64 `json:"focus"`
	// HeldElsewhere says that a gateway plans that connection, so that what it holds is unknown.
	HeldElsewhere bool     `json:"heldElsewhere"`
	Density       *density `json:"density"`
	// Territory is nil but for a game server that shares its world.
	Territory *territory `json:"territory"`
	// Rows has the lengths of the four tables: dots, held, viewers and cells.
	Rows [4]int `json:"rows"`

	dots, held []dot
	viewers    []viewerRow
	cells      []cellRow

	sharer       *replication.Server // nil unless it can have ghosts
	classIndex   map[string]uint16
	positionless map[string]bool
	hidden       []bool // by class
}

type dot struct {
	X, Y   float32
	Actor  graph.Actor
	Class  uint16
	Look   uint8
	Status graph.Status // toward the picked connection, in held
}

// These are the bits of a dot's look.
const (
	lookAsleep = 1 << iota
	lookGhost
)

type viewerRow struct {
	X, Y  float32
	Conn  graph.Conn
	State connState
	_     [3]byte
}

type cellRow struct {
	X, Y, Size float32 // from its lowest corner
	Still      uint32
}

type volumeView struct {
	Name string `json:"name"`
	rectangle
}

func pictureOf(ctx context.Context, w *world, q *query) (any, error) {
	p, picked := &picture{Viewport: q.viewport()}, q.conn()
	if q.err != nil {
		return nil, q.err
	}
	for next, more := uint32(0), true; more; {
		// Making room here spares the world's goroutine from it.
		p.dots = slices.Grow(p.dots, scanPerVisit)
		err := w.visitGraph(ctx, func(g *graph.Graph) error {
			if next == 0 {
				p.nameClasses(w, q.values["hide"])
				if w.shard() != nil {
					p.sharer = w.server
				}
			}
			next, more = p.scan(g, next)
			if !more {
				p.Frame = g.Frame() - 1
				p.addViewers(w, picked)
				p.addHeld(g, picked)
				p.HeldElsewhere = w.gatewayFacts(picked) != nil
				p.addTerritory(w)
				walkNodes(g, func(node graph.Node) { p.addShapes(g, node) })
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		p.thin()
	}
	return p.encode()
}

func (p *picture) nameClasses(w *world, hide []string) {
	p.classIndex, p.positionless = map[string]uint16{}, map[string]bool{}
	hidden := map[string]bool{}
	for _, name := range hide {
		hidden[name] = true
	}
	for name := range w.graph.Classes() {
		p.classIndex[name], p.positionless[name] = uint16(len(p.Classes)), !w.directory.hasPosition(name)
		p.Classes, p.hidden = append(p.Classes, name), append(p.hidden, hidden[name] || p.positionless[name])
	}
}

// scan adds the next actors that are in view, and says where to go on from.
func (p *picture) scan(g *graph.Graph, from uint32) (next uint32, more bool) {
	area, up, read := p.Viewport.area(), g.Up(), 0
	for a := range g.ActorsFrom(from) {
		read++
		if read > scanPerVisit {
			return a.Index, true
		}
		x, y := up.Ground(g.Position(a))
		if x != 0 || y != 0 || !p.positionless[g.Class(a)] {
			p.Bounds = p.Bounds.including(x, y)
		}
		if area.contains(x, y) {
			p.dots = p.appendDot(p.dots, g, a, graph.StatusAbsent)
		}
	}
	return 0, false
}

func (p *picture) appendDot(dots []dot, g *graph.Graph, a graph.Actor, status graph.Status) []dot {
	class, known := p.classIndex[g.Class(a)]
	if !known || p.hidden[class] {
		return dots
	}
	x, y := p.Viewport.offset(g.Up().Ground(g.Position(a)))
	d := dot{X: x, Y: y, Actor: a, Class: class, Status: status}
	if g.Asleep(a) {
		d.Look |= lookAsleep
	}
	if p.sharer != nil {
		if actor, _ := p.sharer.ActorOf(a); actor.IsGhost() {
			d.Look |= lookGhost
		}
	}
	return append(dots, d)
}

// thin turns the dots into a density once there are too many.
func (p *picture) thin() {
	if p.Density == nil && len(p.dots) > maxDots {
		p.Density = newDensity(p.Viewport)
	}
	if p.Density != nil {
		p.Density.add(p.dots)
		p.InView += len(p.dots)
		p.dots = p.dots[:0]
	}
}

func (p *picture) addViewers(w *world, picked graph.Conn) {
	g, area := w.graph, p.Viewport.area()
	for c := range present(g) {
		for _, at := range g.Viewpoints(c) {
			x, y := g.Up().Ground(at.Position)
			if c == picked {
				p.Focus = append(p.Focus, [2]float64{x, y})
			}
			if area.contains(x, y) && len(p.viewers) < maxViewers {
				dx, dy := p.Viewport.offset(x, y)
				p.viewers = append(p.viewers, viewerRow{X: dx, Y: dy, Conn: c, State: w.stateOf(c)})
			}
		}
	}
}

func (p *picture) addHeld(g *graph.Graph, picked graph.Conn) {
	area, read := p.Viewport.area(), 0
	for a, status := range g.Held(picked) {
		read++
		if read > scanPerVisit || len(p.held) == maxDots {
			return
		}
		if area.contains(g.Up().Ground(g.Position(a))) {
			p.held = p.appendDot(p.held, g, a, status)
		}
	}
}

// addShapes adds a node's volumes, or those of its cells that are big enough to see.
func (p *picture) addShapes(g *graph.Graph, node graph.Node) {
	const leastPixels = 24
	area := p.Viewport.area()
	switch node := node.(type) {
	case *nodes.Grid:
		for cell := range node.Cells() {
			r := groundOf(cell.Bounds, g.Up())
			if size := r.MaxX - r.MinX; cell.Len > 0 && size >= leastPixels*p.Viewport.Scale && area.meets(r) && len(p.cells) < maxCells {
				row := cellRow{Size: float32(size)}
				row.X, row.Y = p.Viewport.offset(r.MinX, r.MinY)
				if cell.Still {
					row.Still = 1
				}
				p.cells = append(p.cells, row)
			}
		}
	case *nodes.Volume:
		for name, box := range node.Volumes() {
			if r := groundOf(box, g.Up()); area.meets(r) && len(p.Volumes) < maxVolumes {
				p.Volumes = append(p.Volumes, volumeView{name, r})
			}
		}
	}
}

func (p *picture) encode() ([]byte, error) {
	p.InView += len(p.dots)
	p.Rows = [4]int{len(p.dots), len(p.held), len(p.viewers), len(p.cells)}
	header, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	for len(header)%4 != 0 {
		header = append(header, ' ')
	}
	data := append(binary.LittleEndian.AppendUint32(nil, uint32(len(header))), header...)
	for _, table := range []any{p.dots, p.held, p.viewers, p.cells} {
		data, err = binary.Append(data, binary.LittleEndian, table)
		if err != nil {
			return nil, err
		}
	}
	if p.Density != nil {
		data = p.Density.appendBins(data)
	}
	return data, nil
}

// labelOf returns a link to the actor of a dot, or to the connection of a viewer. A
// picture has only the graph's handles, which the page never shows.
func labelOf(ctx context.Context, w *world, q *query) (any, error) {
	a, c := graph.Actor(q.handle("dot")), q.handle("viewer")
	if q.err != nil {
		return nil, q.err
	}
	label := new(span)
	return label, w.visitGraph(ctx, func(*graph.Graph) error {
		*label = w.actorLink(a)
		if c != (graph.Conn{}) {
			*label = w.connLink(c)
		}
		return nil
	})
}
