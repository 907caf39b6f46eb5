package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/nodes"
)

func TestListTestsDistanceUnlessToldNotTo(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewList(w.Graph, nodes.ListConfig{Still: true})))
	c, blind, near, far := w.join(at(0, 0)), w.join(), w.spawn(at(150, 0)), w.spawn(at(151, 0))
	w.step()
	c.wantHolds(near)
	blind.wantHolds()

	w.use(must(nodes.NewList(w.Graph, nodes.ListConfig{NoCull: true})))
	w.step()
	c.wantHolds(near, far)
	blind.wantHolds(near, far)
}
