package shadow

import "github.com/repgraph/repgraph/internal/fastpath"

// DisableFastPaths makes the table do without its shortcut from here on, if that is among
// some paths. It is for tests: the table's results stay the same.
func (t *Table) DisableFastPaths(paths fastpath.Set) {
	if paths.Has(fastpath.RawComparison) {
		t.rawWords, t.skipsUntouched = nil, false
	}
}
