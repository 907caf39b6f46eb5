package inspect

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/replication"
)

func (p prose) String() string {
	var b strings.Builder
	for _, s := range p {
		b.WriteString(s.Text)
	}
	return b.String()
}

func TestAnActorIsExplainedToThePickedConnectionOrTheNearest(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	far, near := w.join(at(0, 0)), w.join(at(80, 0))
	a := must(w.Spawn("Chest", at(70, 0)))
	w.step()

	got := fetch[actorView](s, "/api/actor?world=w&actor=%s", handleText(a))
	if e := got.Explanation; e.Connection.Connection != handleText(near) || !e.Relevant || !e.Nearest || got.Holders.String() != near.String() {
		t.Errorf("got %+v, %+v", got, e)
	}
	e := fetch[actorView](s, "/api/actor?world=w&actor=%s&connection=%s", handleText(a), handleText(far)).Explanation
	if e.Relevant || e.Cause.String() != "It is 70 away, beyond its cull distance of 60." {
		t.Errorf("got %+v", e)
	}
	if held := fetch[connectionView](s, "/api/connection?world=w&connection=%s", handleText(near)).Held; held["Chest"][graph.StatusOpen] != 1 {
		t.Errorf("got %+v", held)
	}
}

func TestAnActorsStateSaysWhatAConnectionMayNotSee(t *testing.T) {
	s := newSite(t, Config{})
	g := s.addGame("w")
	g.join(memory.DialConfig{Identity: "Owner"})
	g.join(memory.DialConfig{Identity: "Other"})
	pawn := g.conn("Owner").Pawn()
	check(t, pawn.ShowTo("Name", g.conn("Other")))
	check(t, pawn.SetReplicated("Pos", false))
	id := pawn.ID()
	g.run(t)
	for identity, want := range map[string]string{
		"owner": "switched off true; shown to Other true; to=owner false; ",
		"other": "switched off true; shown to Other false; to=owner true; ",
	} {
		found := fetch[connectionList](s, "/api/connections?world=w&find=%s", identity)
		if found.Total != 1 {
			t.Fatalf("got %+v", found)
		}
		got := ""
		for _, f := range fetch[actorView](s, "/api/actor?world=w&actor=%d&connection=%s", id, found.Rows[0].ID).State.Objects[0].Fields {
			got += fmt.Sprintf("%v %v; ", f.Sight.Rule, f.Sight.Withheld)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", identity, got, want)
		}
	}
}

// numbers are names for a bare graph, which start at 100.
type numbers struct{}

func (numbers) ActorID(a graph.Actor) string { return fmt.Sprint(100 + a.Index) }
func (numbers) ConnName(c graph.Conn) string { return fmt.Sprint("player ", 100+c.Index) }

func (numbers) FindActor(id string) graph.Actor {
	n, _ := strconv.Atoi(id)
	return graph.Actor{Index: uint32(n - 100), Generation: 1}
}

func TestABareGraphIsShownByItsGamesNames(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	s.Remove("w")
	check(t, s.AddNamedGraph("w", w.Graph, w.do, numbers{}))
	w.join(at(0, 0))
	w.step()
	if got := fetch[actorView](s, "/api/actor?world=w&actor=100"); got.ID != "100" || got.Holders.String() != "player 100" {
		t.Errorf("got %+v", got)
	}
	s.want(http.StatusGone, "/api/actor?world=w&actor=0.1")
}

func TestARequestAboutAnEarlierRunOfAWorldIsRefused(t *testing.T) {
	s := newSite(t, Config{})
	s.addBare("w").join(at(0, 0))
	path := "/api/actor?world=w&actor=0.1&run=" + fetch[health](s, "/api/health?world=w").Run
	s.want(http.StatusOK, path)
	s.Remove("w")
	s.addBare("w").join(at(0, 0))
	s.want(http.StatusConflict, path)
}

func TestAReportedPolicyIsShownForItsWorldOrForAll(t *testing.T) {
	s := newSite(t, Config{})
	s.addBare("a")
	s.addBare("b")
	for _, step := range []struct {
		world   string
		refusal error
		want    string
	}{{"a", io.EOF, "EOF,"}, {"a", nil, ","}, {"", io.EOF, "EOF,EOF"}, {"", nil, ","}} {
		s.ReportPolicy(step.world, step.refusal)
		if got := fetch[health](s, "/api/health?world=a").Refusal + "," + fetch[health](s, "/api/health?world=b").Refusal; got != step.want {
			t.Errorf("after %+v: got %q", step, got)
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
		"(2) [#7, #0]":         []replication.ID{7, 0},
		"#0":                   replication.Ref[chest]{},
		"1970-01-01T00:00:00Z": time.Unix(0, 0).UTC(),
		"(1000000) [0, 0":      make([]byte, 1e6),
		`"\x00\x00`:            string(make([]byte, 1e6)),
		"&{next: &{next: ":     loop,
		"nil":                  (*link)(nil),
	} {
		if got := formatValue(value, func(id replication.ID) string { return "#" + idText(id) }); !strings.HasPrefix(got, want) || len(got) > maxValueText+len("…") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAValueThatIsCutShortKeepsItsWholeLinks(t *testing.T) {
	for padding := range 8 {
		var links linker
		value := struct {
			Padding string
			IDs     [500]replication.ID
		}{Padding: strings.Repeat("\x00", padding)}
		got := links.resolve(formatValue(value, func(replication.ID) string { return links.mark(span{Text: "link"}) })).String()
		if !regexp.MustCompile(`^\{Padding: "(\\x00)*", IDs: \(500\) \[(link,? ?)+…$`).MatchString(got) {
			t.Errorf("got %q", got)
		}
	}
}
