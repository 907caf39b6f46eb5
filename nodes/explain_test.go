package nodes_test

import (
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

func TestEachNodeNamesItsCauseAndTheRemedyWorks(t *testing.T) {
	allow := func(graph.Conn, graph.Actor) bool { return true }
	approach := func(_ *world, c *client, _ graph.Actor) { c.goTo(at(5000, 0)) }
	const tooFar = "It is 5000 away, beyond its cull distance of 150."
	for name, test := range map[string]struct {
		node          func(*graph.Graph) graph.Node
		remedy        func(*world, *client, graph.Actor)
		before, after string
	}{
		"a grid": {
			func(g *graph.Graph) graph.Node { return must(nodes.NewGrid(g, nodes.GridConfig{})) },
			approach, tooFar, "It is 0 away, within",
		},
		"a filtered grid": {
			func(g *graph.Graph) graph.Node { return must(nodes.NewFilter(g, nodes.FilterConfig{Allow: allow})) },
			approach, tooFar, "It is 0 away, within",
		},
		"a node for each connection": {
			func(g *graph.Graph) graph.Node { return nodes.NewPerConnection(g) },
			func(w *world, c *client, a graph.Actor) { w.ok(w.SetOwner(a, c.conn)) },
			"It goes only to its owner, which is connection 1.1.", "The connection owns it.",
		},
		"a group": {
			func(g *graph.Graph) graph.Node { return must(nodes.NewGroup(g, nodes.GroupConfig{})) },
			func(w *world, c *client, _ graph.Actor) { w.ok(w.SetMember(c.conn, "red", true)) },
			`It goes to group "red", and the connection is no member.`, `It is in group "red", and so is the connection.`,
		},
		"a wrapped volume": {
			func(g *graph.Graph) graph.Node {
				cellar := map[string]spatial.Box{"cellar": spatial.Around(at(5000, 0), spatial.Vec3{X: 9, Y: 9, Z: 9})}
				return must(nodes.NewFilter(g, nodes.FilterConfig{Allow: allow, Inner: must(nodes.NewVolume(g, nodes.VolumeConfig{Volumes: cellar}))}))
			},
			approach, `It is in volume "cellar", and the connection has no viewer there.`, `It is in volume "cellar", where`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.ok(w.SetNode("node", test.node(w.Graph)))
			w.ok(w.SetClass("Thing", graph.Class{Route: []string{"node"}}))
			c, a := w.join(at(0, 0)), w.spawn(at(5000, 0))
			w.ok(w.SetOwner(a, w.join().conn))
			w.ok(w.AddGroup("red"))
			w.ok(w.SetInGroup(a, "red", true))
			want := func(relevant bool, cause string) {
				t.Helper()
				w.step()
				e := must(w.Explain(a, c.conn))
				if e.Relevant != relevant || !strings.HasPrefix(e.Account(graph.Actor.String, graph.Conn.String).Cause, cause) {
					t.Errorf("got %q, want it to say %q", e, cause)
				}
			}
			want(false, test.before)
			test.remedy(w, c, a)
			want(true, test.after)
		})
	}
}
