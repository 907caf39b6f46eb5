package shadow_test

import (
	"testing"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

func TestRowsKeepTheirValuesWhileATableGrowsAndIsTrimmed(t *testing.T) {
	table := shadow.NewTable(layouttest.Compile[layouttest.Walker](t), nil, nil)
	var rows []shadow.Row
	growTo := func(n int) {
		for len(rows) < n {
			row := table.Add()
			table.Commit(row, layout.PtrTo(&layouttest.Walker{Pos: layouttest.Vec3{X: float64(len(rows))}}), 1)
			rows = append(rows, row)
		}
	}
	growTo(5000)
	for _, row := range rows[1500:] {
		table.Free(row)
	}
	rows = rows[:1500]

	table.Trim()
	growTo(4000)

	for i, row := range rows {
		if x, _, _ := table.Position(row); x != float64(i) || int(row) != i+1 {
			t.Fatalf("object %d has row %d, and is at %v", i, row, x)
		}
	}
}
