package policy_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/repgraph/repgraph/checks/api"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/policy"
)

// A schema is the part of JSON Schema that [policy.JSONSchema] uses.
type schema struct {
	Ref                                string `json:"$ref"`
	Type, Const                        any
	Enum, Required                     []string
	Minimum, ExclusiveMinimum, Maximum json.Number
	Properties, Definitions            map[string]*schema
	AdditionalProperties               json.RawMessage // a schema, or false
	Items, If, Then, Else              *schema
	AnyOf, AllOf                       []*schema
}

// A format is what policy files may say.
type format struct {
	features []string
	words    []string // the keys and keywords
}

func currentFormat() *format {
	var root schema
	check(json.Unmarshal(must(policy.JSONSchema()), &root))
	f := &format{}
	f.describe("file", &root)
	for name, definition := range root.Definitions {
		f.describe(name, definition)
	}
	return f
}

func (f *format) describe(path string, s *schema) {
	if s == nil {
		return
	}
	add := func(fact string, value any) { f.features = append(f.features, fmt.Sprint(path, " ", fact, " ", value)) }
	if s.Ref != "" {
		add("takes a section:", strings.TrimPrefix(s.Ref, "#/definitions/"))
	}
	if kinds, ok := s.Type.([]any); ok {
		for _, kind := range kinds {
			add("takes", kind)
		}
	} else if s.Type != nil {
		add("takes", s.Type)
	}
	if word, ok := s.Const.(string); ok {
		s.Enum = append(s.Enum, word)
	}
	for _, word := range s.Enum {
		add("takes the word", word)
		f.words = append(f.words, word)
	}
	for fact, bound := range map[string]json.Number{"minimum <=": s.Minimum, "exclusive minimum <=": s.ExclusiveMinimum, "maximum >=": s.Maximum} {
		if bound != "" {
			add(fact, bound)
		}
	}
	if s.Properties != nil {
		add("requires", slices.Sorted(slices.Values(s.Required)))
	}
	for key, property := range s.Properties {
		f.describe(path+"."+key, property)
		f.words = append(f.words, key)
	}
	var named schema
	if json.Unmarshal(s.AdditionalProperties, &named) == nil {
		f.describe(path+".*", &named)
	}
	f.describe(path+"[]", s.Items)
	for _, form := range append(s.AnyOf, s.Then, s.Else) {
		f.describe(path, form)
	}
	for _, nodeType := range s.AllOf {
		f.describe(fmt.Sprintf("%s(%s)", path, nodeType.If.Properties["type"].Const), nodeType.Then)
	}
}

func TestAPIOfPolicyFiles(t *testing.T) {
	api.CheckStored(t, "../api/policy.txt", currentFormat().features)
}

// These files stand for those that games have stored. They must never change.
const frozenFiles = "testdata/format*"

func TestEveryFrozenFileStillOpens(t *testing.T) {
	visible := policy.WithPredicate("visible", func(*graph.Graph, graph.Conn, graph.Actor) bool { return true })
	built := map[string]string{}
	for _, path := range must(filepath.Glob(frozenFiles)) {
		g := must(graph.New(graph.Config{}))
		check(g.SetNode("scripted", nodes.NewAlwaysRelevant(g)))
		p, err := policy.Load(path, visible)
		if err == nil {
			err = policy.Bind(g).Apply(p)
		}
		if err != nil {
			t.Fatal(err)
		}
		built[filepath.Base(path)] = describe(g)
	}
	if a, b := built["format1.yaml"], built["format1.json"]; a == "" || a != b {
		t.Errorf("the YAML builds:\n%s\nand its twin in JSON:\n%s", a, b)
	}
}

func TestTheFrozenFilesUseEveryKeyAndKeyword(t *testing.T) {
	for _, extension := range []string{".yaml", ".json"} {
		var used strings.Builder
		for _, path := range must(filepath.Glob(frozenFiles + extension)) {
			var document any
			check(yaml.Unmarshal(must(os.ReadFile(path)), &document))
			used.Write(must(json.Marshal(document)))
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(currentFormat().words))) {
			if !strings.Contains(used.String(), `"`+word+`"`) {
				t.Errorf("no file uses %q; add one that does, named like %s", word, frozenFiles+extension)
			}
		}
	}
}
