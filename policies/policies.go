// Package policies holds commented policy files to start from.
package policies

import (
	"embed"
	"fmt"
	"strings"

	"github.com/repgraph/repgraph/internal/suggest"
)

//go:embed *.yaml
var files embed.FS

// Names returns the names of the files, without ".yaml".
func Names() (names []string) {
	entries, _ := files.ReadDir(".") // embedded, so it cannot fail
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".yaml"))
	}
	return names
}

// Text returns the file of one of the [Names].
func Text(name string) ([]byte, error) {
	text, err := files.ReadFile(name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("there is no policy %q among %s%s", name, strings.Join(Names(), ", "), suggest.Hint(name, Names()))
	}
	return text, nil
}
