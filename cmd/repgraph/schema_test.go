package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func describedSchema(t *testing.T) (path string) {
	t.Helper()
	schema := replication.NewSchema("lamps")
	replication.NewClass[struct{ On bool }](schema, "Lamp")
	description, err := json.Marshal(schema)
	path = filepath.Join(t.TempDir(), "lamps.json")
	if err := errors.Join(err, os.WriteFile(path, description, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSchemaWritesWhatItWouldPrint(t *testing.T) {
	path := describedSchema(t)
	printed := invoke(t, exitOK, "schema", path).stdout
	for range 2 {
		if got := invokeJSON(t, exitOK, "schema", path, "-o", path+".ts"); got["classes"] != 1.0 {
			t.Errorf("got %v", got)
		}
	}
	if written, _ := os.ReadFile(path + ".ts"); string(written) != printed || !strings.Contains(printed, "On: boolean") {
		t.Errorf("it wrote:\n%s\nand printed:\n%s", written, printed)
	}
}

func TestSchemaOverwritesOnlyItsOwnFiles(t *testing.T) {
	path := describedSchema(t)
	if got := invoke(t, exitFailed, "schema", path, "-o", path); !strings.Contains(got.stderr, "not written by this command") {
		t.Errorf("got %+v", got)
	}
	invoke(t, exitOK, "schema", path)
}

func TestSchemaNamesAFileThatIsNotOne(t *testing.T) {
	if got := invoke(t, exitFailed, "schema", "schema.go"); !strings.Contains(got.stderr, "schema.go: it is not a schema's description") {
		t.Errorf("got %+v", got)
	}
}

// editedSchema returns a copy of a description, with a part of its text replaced and another hash.
func editedSchema(t *testing.T, path, old, replacement string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	edited := filepath.Join(t.TempDir(), "edited.json")
	text = regexp.MustCompile(`"hash":"\w+"`).ReplaceAll(text, []byte(`"hash":"`+strings.Repeat("0", 32)+`"`))
	if err := errors.Join(err, os.WriteFile(edited, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600)); err != nil {
		t.Fatal(err)
	}
	return edited
}

func TestSchemaDiffSaysWhetherEachBuildPlaysOnTheOther(t *testing.T) {
	older := describedSchema(t)
	const oldPlays, newPlays = "An old client plays on a new server.", "A new client plays on an old server."
	for _, c := range []struct {
		old, replacement string
		status           int
		lines            []string
	}{
		{"", "", exitOK, []string{"Nothing has changed", oldPlays, newPlays}},
		{`"On"`, `"Lit"`, exitOK, []string{`+ class "Lamp": field "Lit"`, `- class "Lamp": field "On"`, oldPlays, newPlays}},
		{`"Lamp"`, `"Torch"`, exitOK, []string{`+ class "Torch"`, `- class "Lamp"`, oldPlays, newPlays}},
		{`"bool"`, `"ref"`, exitFailed, []string{`~ class "Lamp": field "On" was bool, and is ref`, "An old client is refused", "neither converts"}},
		{`"classes"`, `"build":3,"oldest":2,"classes"`, exitFailed, []string{"the client's build is 0, and build 3 plays with none older than 2"}},
	} {
		newer := editedSchema(t, older, c.old, c.replacement)
		printed := invoke(t, c.status, "schema", "diff", older, newer).stdout
		for _, line := range c.lines {
			if !strings.Contains(printed, line) {
				t.Errorf("with %s, it lacks %q:\n%s", c.replacement, line, printed)
			}
		}
		if got := invokeJSON(t, c.status, "schema", "diff", older, newer); got["compatible"] != (c.status == exitOK) {
			t.Errorf("with %s, got %v", c.replacement, got)
		}
	}
}

func TestSchemaDiffReadsAFileAsAnEditorSavesItAndNamesOneThatIsNoSchema(t *testing.T) {
	path := describedSchema(t)
	invoke(t, exitOK, "schema", "diff", path, editedSchema(t, path, "{", "\ufeff{\r\n"))
	if got := invoke(t, exitFailed, "schema", "diff", path, "schema.go"); !strings.Contains(got.stderr, "schema.go: it is not a schema's description") {
		t.Errorf("got %+v", got)
	}
	invoke(t, exitUsage, "schema", "diff", path)
}
