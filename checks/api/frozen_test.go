package api

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"testing"
)

// Those packages' tests open these files. This one keeps a failure
// there from being mended by writing the file again.
func TestAPIOfTheFrozenFiles(t *testing.T) {
	var sums []string
	tree := os.DirFS(root)
	for _, folder := range []string{"policy", "replay", "replication", "checks/clustered", "cmd/repgraph/internal/tuning"} {
		for _, path := range must(fs.Glob(tree, folder+"/testdata/format*")) {
			sums = append(sums, fmt.Sprintf("%s has SHA-256 %x", path, sha256.Sum256(must(fs.ReadFile(tree, path)))))
		}
	}
	CheckStored(t, root+"/api/frozen.txt", sums)
}
