package csgen

import (
	"strings"
	"testing"

	"github.com/repgraph/repgraph/cmd/repgraph/outline"
)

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

func TestNamesThatCSharpWouldRefuseAreChanged(t *testing.T) {
	text := generate(t, `{"name": "my game", "hash": "00000000000000000000000000000000", "calls": [], "classes": [{"name": "class", "fields": [
		{"name": "ToString", "type": {"kind": "bool"}}, {"name": "classState", "type": {"kind": "bool"}}]}]}`)
	for _, want := range []string{"namespace My_game", "public bool ToString_;", "public bool classState_;", `class_ = new(client, "class");`} {
		if !strings.Contains(text, want) {
			t.Errorf("there is no %q in\n%s", want, text)
		}
	}
}
