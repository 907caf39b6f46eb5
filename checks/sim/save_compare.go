package sim

import (
	"bytes"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/internal/savefile"
)

// wantSameSave fails with the first line in which two saves' dumps differ.
func (r *run) wantSameSave(want, got []byte, what string) {
	if bytes.Equal(want, got) {
		return
	}
	wanted, found := r.dumpLines(want), r.dumpLines(got)
	for i := range min(len(wanted), len(found)) {
		if wanted[i] != found[i] {
			r.fail(determinism, "%s has\n    %s\nin place of\n    %s", what, found[i], wanted[i])
		}
	}
	r.fail(determinism, "%s has the same values in other bytes", what)
}

func (r *run) dumpLines(save []byte) []string {
	file, err := savefile.Read(bytes.NewReader(save), savefile.DefaultMaxBytes)
	r.must(err)
	var dump strings.Builder
	r.must(file.Dump(&dump))
	return slices.Collect(strings.SplitSeq(dump.String(), "\n"))
}
