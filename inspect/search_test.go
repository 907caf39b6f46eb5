package inspect

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func TestASearchFindsByIDClassNameAndKeyWithTheExactFirst(t *testing.T) {
	type slot struct{ Row, Column int }
	s := newSite(t, Config{})
	g := s.addGame("w")
	inner := g.chests.Place(g.Server, replication.Placement{Name: "Inner Vault", Level: "keep"}, chest{})
	vault := g.chests.Place(g.Server, replication.Placement{Name: "vault"}, chest{})
	bag := g.satchels.Spawn(g.Server, satchel{})
	pouch := g.pouches.Attach(bag, satchel{})
	check(t, bag.SetKey(vault.ID()))
	check(t, pouch.SetKey(slot{3, 4}))
	finds := map[string][]replication.ID{
		" VAULT ":                         {vault.ID(), inner.ID()},
		"keep chest":                      {inner.ID()},
		"satch":                           {bag.ID()},
		"column: 4":                       {pouch.ID()},
		idText(vault.ID()):                {vault.ID(), bag.ID()},
		fmt.Sprint("actor ", pouch.ID()):  {pouch.ID()},
		fmt.Sprint("Chest ", inner.ID()):  {inner.ID()},
		fmt.Sprint("Player ", inner.ID()): nil,
		"":                                nil,
	}
	g.run(t)
	for text, ids := range finds {
		found := fetch[searchView](s, "/api/search?world=w&find=%s", url.QueryEscape(text))
		if !slices.EqualFunc(found.Rows, ids, func(row actorRow, id replication.ID) bool { return row.ID == idText(id) }) || found.Total != len(ids) {
			t.Errorf("%q: got %+v, want %v", text, found, ids)
		}
	}
}

func TestASearchReachesEveryActorOfALargeWorld(t *testing.T) {
	s := newSite(t, Config{})
	w := s.addBare("w")
	const actors = searchPerVisit + 60
	for i := range actors {
		must(w.Spawn("Chest", at(float64(i), 0)))
	}
	found := fetch[searchView](s, "/api/search?world=w&find=chest&from=%d", 2*actors)
	if last := found.Rows[len(found.Rows)-1]; found.Total != actors || found.From+len(found.Rows) != actors || last.ID != fmt.Sprint(actors-1, ".1") {
		t.Errorf("got %+v, which ends in %+v", found.page, last)
	}
}
