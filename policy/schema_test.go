package policy_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/repgraph/repgraph/policies"
	"github.com/repgraph/repgraph/policy"
)

func TestTheCommittedSchemaIsCurrent(t *testing.T) {
	committed := bytes.ReplaceAll(must(os.ReadFile("policy.schema.json")), []byte("\r"), nil)
	if !bytes.Equal(committed, must(policy.JSONSchema())) {
		t.Error("run: go run ./cmd/repgraph policy schema > policy/policy.schema.json")
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	check(compiler.AddResource("policy.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(must(policy.JSONSchema(lanes(nil))))))))
	schema := must(compiler.Compile("policy.json"))
	valid := map[string]bool{
		everySetting:                                               true,
		routedTo("{type: lanes, lane_width: 3}"):                   true,
		routedTo("lanes_"):                                         false,
		routedTo("{type: lanes}"):                                  false,
		routedTo("{type: grid, per_frame: 3}"):                     false,
		routedTo("{type: dormancy, inner: {type: grid, mode: x}}"): false,
		"tick_rte: 30":                                             false,
		"defaults: {cull_distance: 0}":                             false,
		"classes: {A: {frequency: 1, period_frames: 1}}":           false,
	}
	for _, name := range policies.Names() {
		valid[string(must(policies.Text(name)))] = true
	}
	for text, want := range valid {
		var document any
		check(yaml.Unmarshal([]byte(text), &document))
		bySchema := schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(document))))))
		_, byParser := policy.Parse("p.yaml", []byte(text), lanes(nil))
		if (bySchema == nil) != want || (byParser == nil) != want {
			t.Errorf("%s\nschema: %v\nparser: %v", text, bySchema, byParser)
		}
	}
}

func TestTheManualNamesEveryKeyAndType(t *testing.T) {
	manual := string(must(os.ReadFile("../docs/policy.md")))
	var visit func(any)
	visit = func(schema any) {
		switch schema := schema.(type) {
		case []any:
			for _, part := range schema {
				visit(part)
			}
		case map[string]any:
			words, _ := schema["enum"].([]any)
			properties, _ := schema["properties"].(map[string]any)
			for key := range properties {
				words = append(words, key)
			}
			for _, word := range words {
				if !strings.Contains(manual, "`"+word.(string)+"`") {
					t.Errorf("docs/policy.md lacks `%s`", word)
				}
			}
			for _, part := range schema {
				visit(part)
			}
		}
	}
	var schema any
	check(json.Unmarshal(must(policy.JSONSchema()), &schema))
	visit(schema)
}
