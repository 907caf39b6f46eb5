package csgen

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/cmd/repgraph/outline"
)

var update = flag.Bool("update", false, "write the client's generated files again")

func generate(t *testing.T, description string) string {
	t.Helper()
	o, err := outline.Read([]byte(description))
	if err != nil {
		t.Fatal(err)
	}
	text, err := Generate(o)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// The C# tests compile and run these.
func TestTheClientsFilesAreWhatTheirDescriptionsGive(t *testing.T) {
	paths, _ := filepath.Glob("../../../clients/csharp/*/*.g.cs")
	if len(paths) == 0 {
		t.Fatal("there are none")
	}
	for _, path := range paths {
		var description string
		file, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(regexp.MustCompile(`const string Description = (.*);`).FindSubmatch(file)[1], &description)
		}
		if err == nil && *update {
			file = []byte(generate(t, description))
			err = os.WriteFile(path, file, 0o666)
		}
		if err != nil || generate(t, description) != string(file) {
			t.Errorf("%s is out of date, or cannot be read (%v); run this test with -update", path, err)
		}
	}
}

func TestNamesThatCSharpWouldRefuseAreChanged(t *testing.T) {
	text := generate(t, `{"name": "my game", "hash": "00000000000000000000000000000000", "calls": [], "classes": [{"name": "class", "fields": [
		{"name": "ToString", "type": {"kind": "bool"}}, {"name": "classState", "type": {"kind": "bool"}}]}]}`)
	for _, want := range []string{"namespace My_game", "public bool ToString_;", "public bool classState_;", `class_ = new(client, "class");`} {
		if !strings.Contains(text, want) {
			t.Errorf("there is no %q in\n%s", want, text)
		}
	}
}
