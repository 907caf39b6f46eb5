package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

func TestALargeGridChangesItsCellSizeInTurnsAndNoActorBlinks(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	g, err := graph.New(graph.Config{Bandwidth: graph.Unlimited, Defaults: []graph.Setting{graph.CloseFrames(0)}})
	check(err)
	grid, err := nodes.NewGrid(g, nodes.GridConfig{})
	check(err)
	check(g.SetNode("world", grid))
	check(g.SetClass("thing", graph.Class{Route: []string{"world"}}))
	conn, err := g.Connect(graph.ConnConfig{})
	check(err)
	check(g.SetViewers(conn, graph.Viewer{Position: spatial.Vec3{X: 1000, Y: 1000}}))

	framesWithTwoSizes, sizes := 0, map[bool]bool{}
	for frame := range 200 {
		for i := 0; frame < 20 && i < 1024; i++ {
			_, err := g.Spawn("thing", spatial.Vec3{X: float64(i%32*64 + frame), Y: float64(i / 32 * 64)})
			check(err)
		}
		g.Step(func(p *graph.Plan) {
			if len(p.Leaves) > 0 {
				t.Errorf("in frame %d, %d actors leave", frame, len(p.Leaves))
			}
		})
		clear(sizes)
		for cell := range grid.Cells() {
			sizes[cell.Bounds.Max.X-cell.Bounds.Min.X > 200] = true
		}
		if len(sizes) > 1 {
			framesWithTwoSizes++
		}
	}
	if framesWithTwoSizes < 10 || len(sizes) != 1 || sizes[true] {
		t.Errorf("it had both sizes for %d frames; at the end, whether cells are large: %v", framesWithTwoSizes, sizes)
	}
}
