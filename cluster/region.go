package cluster

import (
	"maps"
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A region is the ground that a gateway's players are on, roughly. It mirrors what is around that.
type region struct {
	// Side is that of the squares: the cull distance of a typical class, or more if they would be too many.
	// It is zero in a world where distance does not matter.
	Side    float64    `json:"side"`
	Up      spatial.Up `json:"up"`
	Squares []square   `json:"squares"`
}

// A square is the column and the row of one.
type square [2]int32

const maxSquares = 512

func regionOf(mirror *replication.Server) region {
	g := mirror.Graph()
	r := region{Up: g.Up()}
	var reaches []float64
	for class := range g.Classes() {
		if reach := g.ClassReach(class); reach > 0 && reach < math.MaxFloat32 {
			reaches = append(reaches, reach)
		}
	}
	if len(reaches) == 0 {
		return r
	}
	slices.Sort(reaches)
	r.Side = reaches[len(reaches)/2]
	var viewers []spatial.Vec3
	for conn := range mirror.Conns() {
		viewers = facts.In(g).AppendViewerPositions(viewers, facts.Handle(conn.InGraph()))
	}
	r.cover(viewers)
	return r
}

func (r *region) cover(viewers []spatial.Vec3) {
	squares := map[square]bool{}
	for _, v := range viewers {
		squares[r.squareAt(v)] = true
	}
	for len(squares) > maxSquares {
		larger := map[square]bool{}
		for s := range squares {
			larger[square{s[0] >> 1, s[1] >> 1}] = true
		}
		r.Side, squares = 2*r.Side, larger
	}
	r.Squares = slices.Collect(maps.Keys(squares))
}

func (r *region) isValid() bool { return r.Side >= 0 && len(r.Squares) <= maxSquares }

func (r *region) squareAt(position spatial.Vec3) square {
	index := func(coordinate float64) int32 {
		return int32(min(max(math.Floor(coordinate/r.Side), math.MinInt32), math.MaxInt32))
	}
	x, y := r.Up.Ground(position)
	return square{index(x), index(y)}
}

// distance returns how far a position is from the nearest square. An empty region is
// taken to be as far as one whose players would see nothing that is seen from there.
func (r *region) distance(position spatial.Vec3) float64 {
	if len(r.Squares) == 0 {
		return 2 * r.Side
	}
	x, y := r.Up.Ground(position)
	gap := func(coordinate float64, index int32) float64 {
		low := float64(index) * r.Side
		return max(low-coordinate, coordinate-low-r.Side, 0)
	}
	nearest := math.Inf(1)
	for _, s := range r.Squares {
		dx, dy := gap(x, s[0]), gap(y, s[1])
		nearest = min(nearest, dx*dx+dy*dy)
	}
	return math.Sqrt(nearest)
}

// add is for a player who is on the way.
func (r *region) add(position spatial.Vec3) {
	if r.Side > 0 && len(r.Squares) < 2*maxSquares && r.distance(position) > 0 {
		r.Squares = append(r.Squares, r.squareAt(position))
	}
}
