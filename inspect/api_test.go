package inspect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/checks/api"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
)

func TestAPIOfTheMetrics(t *testing.T) {
	s := newSite(t, Config{})
	check(t, s.AddListener("udp", fixedListener{netcore.CauseReplayed: 1}))
	g := s.addGame("w")
	g.join(memory.DialConfig{})
	g.play(10)

	families := must(s.config.Registry.Gather())
	if all := newCollector(s.Handler).all; len(families) != len(all) {
		t.Fatalf("this world has %d of the %d metrics; make it have them all", len(families), len(all))
	}
	var features []string
	for _, family := range families {
		name := family.GetName()
		for _, series := range family.GetMetric() {
			var labels []string
			for _, label := range series.GetLabel() {
				labels = append(labels, label.GetName())
				if namedByTheGame := []string{"world", "class", "listener"}; !slices.Contains(namedByTheGame, label.GetName()) {
					features = append(features, fmt.Sprintf("%s has %s=%q", name, label.GetName(), label.GetValue()))
				}
			}
			features = append(features, fmt.Sprintf("%s %s {%s}", name, strings.ToLower(family.GetType().String()), strings.Join(labels, ", ")))
		}
	}
	api.Check(t, "../api/metrics.txt", features, `^(\w+)`)
}
