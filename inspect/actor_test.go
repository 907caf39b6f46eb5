package inspect

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/replication"
)

func TestAnActorIsExplainedToThePickedConnectionOrTheNearest(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	far, near := w.join(at(0, 0)), w.join(at(80, 0))
	a := must(w.Spawn("Chest", at(70, 0)))
	w.step()

	got := fetch[actorView](s, "/api/actor?world=w&actor=%s", idOf(a))
	if e := got.Explanation; e.Connection != idOf(near) || !e.Relevant || !slices.Equal(got.Holders, []string{idOf(near)}) {
		t.Errorf("got %+v, %+v", got, e)
	}
	e := fetch[actorView](s, "/api/actor?world=w&actor=%s&connection=%s", idOf(a), idOf(far)).Explanation
	if e.Relevant || !strings.Contains(e.Text, "70 away, against a cull distance of 60") {
		t.Errorf("got %+v", e)
	}
	if held := fetch[connectionView](s, "/api/connection?world=w&connection=%s", idOf(near)).Held; held["Chest"].ByStatus[graph.StatusOpen] != 1 {
		t.Errorf("got %+v", held)
	}
}

func TestAnActorsStateSaysWhatAConnectionMayNotSee(t *testing.T) {
	s := newSite(t, Config{})
	g := s.addGame("w")
	g.join(memory.DialConfig{Identity: "Owner"})
	g.join(memory.DialConfig{Identity: "Other"})
	g.run(t)
	for identity, visible := range map[string]bool{"owner": true, "other": false} {
		found := fetch[connectionList](s, "/api/connections?world=w&find=%s", identity)
		if found.Matches != 1 {
			t.Fatalf("got %+v", found)
		}
		got := fetch[actorView](s, "/api/actor?world=w&actor=0.1&connection=%s", found.Rows[0].ID).Objects[0].Fields[2]
		if got != (fieldView{"Ammo", "to=owner", "7", visible}) {
			t.Errorf("%s: got %+v", identity, got)
		}
	}
}

func TestTheNodeTreeShowsInnerNodesAndCounts(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	paced := must(nodes.NewSpatialFrequency(w.Graph, nodes.SpatialFrequencyConfig{}))
	check(t, w.SetNode("world", must(nodes.NewDormancy(w.Graph, nodes.DormancyConfig{Awake: paced}))))
	w.join(at(0, 0))
	must(w.Spawn("Chest", at(1, 0)))
	must(w.Spawn("Chest", at(900, 0)))
	w.step()

	o := fetch[overview](s, "/api/overview?world=w")
	top := o.Nodes[0]
	if *top.Actors != 3 || top.Load.Held != 2 || *top.Children[1].Actors != 2 || top.Children[0].Children[0].Kind != "Grid" || o.Classes[0].Count != 2 {
		t.Errorf("got %+v", o)
	}
}

func TestValuesArePrintedBrieflyWhateverTheyHold(t *testing.T) {
	type link struct{ next *link }
	loop := new(link)
	loop.next = loop
	var list replication.List[int, string]
	list.Set(2, "b")
	list.Set(1, "a")
	for want, value := range map[string]any{
		"{X: 1.5, Y: 0, Z: 0}": at(1.5, 0),
		`(2) [1: "a", 2: "b"]`: list,
		"(2) [-3: true, 10: f": map[int]bool{10: false, -3: true},
		"→ ID 0":               replication.Ref[chest]{},
		"1970-01-01T00:00:00Z": time.Unix(0, 0).UTC(),
		"(1000000) [0, 0":      make([]byte, 1e6),
		`"\x00\x00`:            string(make([]byte, 1e6)),
		"&{next: &{next: ":     loop,
		"nil":                  (*link)(nil),
	} {
		if got := formatValue(value); !strings.HasPrefix(got, want) || len(got) > maxValueText+len("…") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
