package spatial_test

import (
	"fmt"

	"github.com/repgraph/repgraph/spatial"
)

func ExampleGrid_Near() {
	grid := spatial.Grid{CellSize: 100}
	for cell := range grid.Near(spatial.Vec3{X: 10, Y: 50}, 20) {
		fmt.Println(cell)
	}
	// Output:
	// {-1 0}
	// {0 0}
}

func ExampleTree() {
	var tree spatial.Tree[string]
	tree.Set("wall", spatial.Around(spatial.Vec3{}, spatial.Vec3{X: 1000, Y: 1, Z: 5}))
	tree.Set("tower", spatial.Around(spatial.Vec3{Y: 500}, spatial.Vec3{X: 5, Y: 5, Z: 80}))
	for name := range tree.Search(spatial.Around(spatial.Vec3{X: 1010}, spatial.Vec3{X: 20, Y: 20, Z: 20})) {
		fmt.Println(name)
	}
	// Output: wall
}
