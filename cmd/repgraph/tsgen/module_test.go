package tsgen_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/cmd/repgraph/tsgen"
	"github.com/repgraph/repgraph/replication"
)

// That the types are right is shown by the compiler, in clients/ts/test/types.ts.

func wantLines(t *testing.T, schema *replication.Schema, lines ...string) {
	t.Helper()
	description, err := json.MarshalIndent(schema, "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	module, err := tsgen.Generate(description)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range lines {
		if !strings.Contains(module.Text, line) {
			t.Errorf("%q is not in:\n%s", line, module.Text)
		}
	}
}

func TestAnIntegerIsANumberOnlyIfItsWholeRangeIsExact(t *testing.T) {
	schema := replication.NewSchema("test")
	replication.NewClass[struct {
		Fits  int64 `rep:"min=-9007199254740991,max=9007199254740991"`
		Above int64 `rep:"min=0,max=9007199254740992"`
		Free  int
	}](schema, "Sums")
	wantLines(t, schema, "Fits: number;", "Above: bigint;", "Free: bigint;")
}

func TestAnyClassNameGivesADistinctIdentifier(t *testing.T) {
	schema := replication.NewSchema("test")
	for _, name := range []string{"a-b", "a.b", `3"d`} {
		replication.NewClass[struct{ On bool }](schema, name)
	}
	wantLines(t, schema, "interface a_bState {", "interface a_bState2 {", "interface _3_dState {", `"3\"d": {`)
}

func TestWhatIsNotASchemaIsRefusedWithTheFix(t *testing.T) {
	const start = `{"hash": "00112233445566778899aabbccddeeff", "calls": [], "classes": [{"name": "A", "fields": [{"name": "B", "type": `
	for input, want := range map[string]string{
		"":                                "json.Marshal(schema)",
		"null":                            "json.Marshal(schema)",
		`{"version": 1, "classes": {}}`:   "json.Marshal(schema)",
		start + `{"kind": "spline"}}]}]}`: `"A.B" is of the unknown kind "spline"`,
		start + `{"kind": "map"}}]}]}`:    `"A.B" is of the unknown kind ""`,
	} {
		if _, err := tsgen.Generate([]byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", input, err, want)
		}
	}
}
