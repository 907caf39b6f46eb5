package shadow

import "github.com/repgraph/repgraph/internal/fastpath"

// DisableFastPaths makes the table do without some of its shortcuts from here on.
// It is for tests: the table's results stay the same.
func (t *Table) DisableFastPaths(paths fastpath.Set) {
	if paths.Has(fastpath.RawComparison) {
		t.rawWords, t.skipsUntouched = nil, false
	}
	if paths.Has(fastpath.MotionKernels) {
		t.usesKernels = false
		for _, s := range t.motionSlots {
			s.kernel = nil
		}
	}
}
