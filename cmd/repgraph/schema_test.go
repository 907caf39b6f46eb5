package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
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
