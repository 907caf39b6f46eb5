package main

import (
	"strings"
	"testing"

	"github.com/repgraph/repgraph/cluster"
)

func TestTheStatusDrawsEachCellWithItsServerAndItsEpoch(t *testing.T) {
	var out strings.Builder
	printStatus(&out, cluster.Status{
		Processes: []cluster.Process{
			{ID: "1", Name: "west", Share: &cluster.Share{Cells: 2, FrameSeconds: 0.0015, HandedOver: 7}},
			{ID: "2", Name: "east", Share: &cluster.Share{Cells: 1, Received: 7, Recoveries: 1, Restored: 30}},
		},
		Map: &cluster.Map{CellSize: 10, Columns: 2, Rows: 2, Recovering: []string{"9"}, Cells: []cluster.Cell{
			{Owner: "1", Epoch: 1}, {Owner: "2", Epoch: 12, Actors: 5}, {Owner: "1", Epoch: 1}, {Owner: "silent", Epoch: 3},
		}},
	})
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{"A west 2 1.50 ms 0 7 0 0 0", "B east 1 0.00 ms 0 0 7 1 30", "A1 ?3 A1 B12", "at (10, 0), with 5 actors", "9 has gone"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
