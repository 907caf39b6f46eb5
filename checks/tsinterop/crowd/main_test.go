package main

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/repgraph/repgraph/cmd/repgraph/csgen"
	"github.com/repgraph/repgraph/cmd/repgraph/outline"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheGeneratedTypesAreCurrent(t *testing.T) {
	const path = "../../../clients/csharp/Tests/Crowd.g.cs"
	if string(must(os.ReadFile(path))) != must(csgen.Generate(must(outline.Read(must(json.Marshal(schema)))))) {
		t.Errorf(`%s is out of date; run "go generate"`, path)
	}
}
