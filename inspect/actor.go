package inspect

import (
	"context"
	"math"
	"net/http"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

const (
	maxHolders   = 24
	maxFieldRows = 256
)

type actorView struct {
	ID       string     `json:"id"`
	Class    string     `json:"class"`
	Position [3]float64 `json:"position"`
	Ground   [2]float64 `json:"ground"`
	Dormancy string     `json:"dormancy"`
	Owner    string     `json:"owner"`
	// HeldBy counts the connections that have it, and Holders names the first.
	HeldBy      int              `json:"heldBy"`
	Holders     []string         `json:"holders"`
	Explanation *explanationView `json:"explanation"`
	// Objects is the state of a server's actor, and then of its subobjects.
	Objects []objectView `json:"objects"`
}

type explanationView struct {
	Connection   string   `json:"connection"`
	Text         string   `json:"text"`
	Relevant     bool     `json:"relevant"`
	Status       string   `json:"status"`
	Distance     *float64 `json:"distance"`
	CullDistance *float64 `json:"cullDistance"`
	Period       int      `json:"period"`
}

type objectView struct {
	ID     replication.ID `json:"id"`
	Class  string         `json:"class"`
	Fields []fieldView    `json:"fields"`
}

type fieldView struct {
	Name      string `json:"name"`
	Condition string `json:"condition"`
	Value     string `json:"value"`
	Visible   bool   `json:"visible"`
}

// actorOf explains an actor to the picked connection or, with none, the nearest.
func actorOf(ctx context.Context, w *world, q *query) (any, error) {
	a, c := q.actor(), q.conn()
	if q.err != nil {
		return nil, q.err
	}
	view := new(actorView)
	return view, w.visitGraph(ctx, func(g *graph.Graph) error {
		if !g.Alive(a) {
			return refuse(http.StatusNotFound, "%v is gone", a)
		}
		view.describe(g, a)
		if !g.Connected(c) {
			c = nearestConn(g, a)
		}
		if e, err := g.Explain(a, c); err == nil { // it fails only if there is no connection
			view.Explanation = &explanationView{
				idOf(c), e.String(), e.Relevant, e.Status.String(),
				finite(e.Distance), finite(e.Settings.CullDistance), e.Settings.PeriodFrames,
			}
		}
		if w.server != nil {
			if object, ok := w.server.ActorOf(a); ok {
				view.addObject(w.server.Tools(introspect.Key{}), object, c, maxFieldRows)
			}
		}
		return nil
	})
}

func (v *actorView) describe(g *graph.Graph, a graph.Actor) {
	at := g.Position(a)
	v.ID, v.Class, v.Dormancy, v.Owner = idOf(a), g.Class(a), g.Dormancy(a).String(), idOf(g.Owner(a))
	v.Position = [3]float64{at.X, at.Y, at.Z}
	v.Ground[0], v.Ground[1] = g.Up().Ground(at)
	for c := range present(g) {
		if g.Channel(a, c) == 0 {
			continue
		}
		v.HeldBy++
		if v.HeldBy <= maxHolders {
			v.Holders = append(v.Holders, idOf(c))
		}
	}
}

// addObject adds an object and its subobjects in up to so many rows, and returns
// how many of those are left.
func (v *actorView) addObject(s introspect.Server, o replication.AnyActor, to graph.Conn, rows int) int {
	view := objectView{ID: o.ID(), Class: o.Class()}
	for f := range s.Fields(o.ID(), to) {
		rows--
		if rows < 0 {
			break
		}
		view.Fields = append(view.Fields, fieldView{f.Name, f.Condition, formatValue(f.Value), f.Visible})
	}
	v.Objects = append(v.Objects, view)
	for sub := range o.Subobjects() {
		rows--
		if rows < 0 {
			break
		}
		rows = v.addObject(s, sub, to, rows)
	}
	return rows
}

func nearestConn(g *graph.Graph, a graph.Actor) (nearest graph.Conn) {
	least, position := math.Inf(1), g.Position(a)
	for c := range present(g) {
		if nearest == (graph.Conn{}) {
			nearest = c // in case none has a viewer
		}
		for _, at := range g.Viewpoints(c) {
			if distance := at.Position.Sub(position).Length(); distance < least {
				nearest, least = c, distance
			}
		}
	}
	return nearest
}
