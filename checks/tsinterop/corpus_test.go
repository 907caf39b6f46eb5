package tsinterop_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/checks/wiretap"
)

const corpus = "../../clients/corpus"

// A corpusCase is one file of the corpus, which docs/protocol-corpus.md describes.
type corpusCase struct {
	About  string       `json:"about"`
	Schema string       `json:"schema"`
	Steps  []corpusStep `json:"steps"`
}

type corpusStep struct {
	At   int     `json:"at"`
	Note string  `json:"note,omitempty"`
	Do   [][]any `json:"do,omitempty"`
	wiretap.Input
	Events  [][]any `json:"events,omitempty"`
	Changes view    `json:"changes,omitempty"`
}

// A view is all that a client shows: the properties of each object, and its own.
type view map[string]map[string]any

// apply adds a step's changes.
func (v view) apply(changes view) {
	for name, properties := range changes {
		switch {
		case properties == nil:
			delete(v, name)
		case v[name] == nil:
			v[name] = maps.Clone(properties)
		default:
			maps.Copy(v[name], properties)
		}
	}
}

// since returns the changes that lead from an earlier view to this one.
func (v view) since(old view) view {
	changes := view{}
	for name := range old {
		if v[name] == nil {
			changes[name] = nil
		}
	}
	for name, properties := range v {
		changed := maps.Clone(properties)
		maps.DeleteFunc(changed, func(key string, value any) bool {
			before, had := old[name][key]
			return had && reflect.DeepEqual(before, value)
		})
		if len(changed) > 0 {
			changes[name] = changed
		}
	}
	return changes
}

// text returns a case's file, with a line for each step.
func (c corpusCase) text() []byte {
	var steps []string
	for _, step := range c.Steps {
		steps = append(steps, line(step))
	}
	return fmt.Appendf(nil, "{\n\"about\": %s,\n\"schema\": %s,\n\"steps\": [\n%s\n]\n}\n", line(c.About), line(c.Schema), strings.Join(steps, ",\n"))
}

func line(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	must(0, encoder.Encode(value))
	return strings.TrimSpace(text.String())
}

// asRead returns a value as one gets it from its JSON.
func asRead[T any](value T) (read T) {
	must(0, json.Unmarshal([]byte(line(value)), &read))
	return read
}

func corpusFiles(t *testing.T) []string {
	t.Helper()
	paths := must(filepath.Glob(corpus + "/*.json"))
	if len(paths) == 0 {
		t.Fatal("the corpus is empty")
	}
	return paths
}

// wantFile fails unless a committed file has some text. With -update, it writes that first.
func wantFile(t *testing.T, path string, text []byte) {
	t.Helper()
	if *update {
		must(0, os.WriteFile(path, text, 0o600))
	}
	if got, _ := os.ReadFile(path); !bytes.Equal(got, text) {
		t.Errorf(`%s is out of date; run "go test ./checks/tsinterop -run Current -update"`, path)
	}
}

func TestTheCorpusIsCurrent(t *testing.T) {
	for name, schema := range corpusSchemas() {
		wantFile(t, corpus+"/"+name, append(must(json.MarshalIndent(schema, "", "  ")), '\n'))
	}
	for name, play := range scenes {
		t.Run(name, func(t *testing.T) { wantFile(t, corpus+"/"+name+".json", film(t, play).text()) })
	}
	for _, path := range corpusFiles(t) {
		if scenes[strings.TrimSuffix(filepath.Base(path), ".json")] == nil {
			t.Errorf("no scene makes %s; remove it", path)
		}
	}
}

// It has only the files, as any other client does.
func TestGoPassesTheCorpus(t *testing.T) {
	for _, path := range corpusFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var c corpusCase
			must(0, json.Unmarshal(must(os.ReadFile(path)), &c))
			v, want := newViewer(t, c.Schema), view{}
			for _, step := range c.Steps {
				events, got := v.take(step)
				events, got = asRead(events), asRead(got)
				want.apply(step.Changes)
				if !slices.EqualFunc(events, step.Events, func(a, b []any) bool { return reflect.DeepEqual(a, b) }) {
					t.Fatalf("at %d ms the events are %s, and not %s", step.At, line(events), line(step.Events))
				}
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("at %d ms the client shows %s, and not %s", step.At, line(got.since(want)), line(want.since(got)))
				}
			}
		})
	}
}
