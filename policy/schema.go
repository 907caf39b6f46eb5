package policy

import (
	"encoding/json"
	"maps"
	"reflect"

	"github.com/repgraph/repgraph/policy/internal/document"
)

// JSONSchema describes the format to editors, with any node types that the
// options add. It knows only the usual spellings; [Parse] has the last word.
func JSONSchema(options ...Option) ([]byte, error) {
	known, err := newRegistry(options)
	if err != nil {
		return nil, err
	}
	schema := document.Schema(reflect.TypeFor[fileSection]())
	maps.Copy(schema, document.Object{
		"$schema": "http://json-schema.org/draft-07/schema#",
		"title":   "repgraph policy",
		"type":    "object",
		"definitions": document.Object{
			"defaults": settingsSchema[settingsSection](),
			"classes":  namedSchema(settingsSchema[classSection]()),
			"nodes":    namedSchema(document.Ref("node")),
			"node":     known.nodeSchema(),
		},
	})
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

func namedSchema(each document.Object) document.Object {
	return document.Object{"type": []string{"object", "null"}, "additionalProperties": each}
}

func settingsSchema[S any]() document.Object {
	schema := document.Schema(reflect.TypeFor[S]())
	schema["not"] = document.Object{"type": "object", "required": []string{"frequency", "period_frames"}}
	return schema
}

// nodeSchema picks a node's keys by its type, so that an editor complains of
// the one key and not of every type that the node is not.
func (r *registry) nodeSchema() document.Object {
	var cases []document.Object
	for _, t := range r.types {
		cases = append(cases, document.Object{
			"if":   document.Object{"properties": document.Object{"type": document.Object{"const": t.name}}},
			"then": t.schema(),
		})
	}
	typeName := document.Object{"enum": r.typeNames()}
	return document.Object{
		"if":   document.Object{"type": "string"},
		"then": typeName,
		"else": document.Object{
			"type": "object", "required": []string{"type"}, "properties": document.Object{"type": typeName}, "allOf": cases,
		},
	}
}

func (t *nodeType) schema() document.Object {
	schema := document.Schema(t.config)
	if properties, ok := schema["properties"].(document.Object); ok {
		properties["type"] = document.Object{"description": t.doc}
		if t.inners > 0 {
			properties["inner"] = document.Ref("node")
		}
	}
	return schema
}
