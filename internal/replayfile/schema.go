package replayfile

import (
	"encoding/json"
	"fmt"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/dynamic"
)

// A Schema is what a replay keeps of the schema that it was recorded with.
type Schema struct {
	Name    string `json:"name"`
	Classes []Type `json:"classes"`
	Calls   []Type `json:"calls"`
	// JSON is the whole description.
	JSON json.RawMessage `json:"-"`
}

// A Type is a class, or the arguments of a call.
type Type struct {
	Name      string `json:"name"`
	Subobject bool   `json:"subobject"`
	layout.Description
	Shape *dynamic.Shape `json:"-"`
}

func parseSchema(description []byte) (*Schema, error) {
	s := &Schema{JSON: append([]byte(nil), description...)}
	if err := json.Unmarshal(description, s); err != nil {
		return nil, err
	}
	for _, types := range [][]Type{s.Classes, s.Calls} {
		for i := range types {
			var err error
			types[i].Shape, err = dynamic.NewShape(types[i].Description)
			if err != nil {
				return nil, fmt.Errorf("%q: %w", types[i].Name, err)
			}
		}
	}
	return s, nil
}
