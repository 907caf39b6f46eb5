package schema

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/internal/layout"
)

// Parse returns the catalog of a description, which may come from anywhere. Its layouts
// have no Go types, so it serves only to number things and to make a [Bridge].
func Parse(text []byte) (*Catalog, error) {
	var compact bytes.Buffer // as a server would send it
	if err := json.Compact(&compact, text); err != nil {
		return nil, err
	}
	c := &Catalog{JSON: compact.Bytes()}
	d := &c.description
	if err := json.Unmarshal(c.JSON, d); err != nil {
		return nil, err
	}
	hash, err := hex.DecodeString(d.Hash)
	if err != nil || len(hash) != HashSize || d.Classes == nil || d.Calls == nil {
		return nil, errors.New(`it lacks "hash", "classes" or "calls"`)
	}
	c.Hash, c.schema = [HashSize]byte(hash), &Schema{Name: d.Name}
	classes := map[string]*Class{}
	for _, class := range d.Classes {
		def := &Class{Name: class.Name, Subobject: class.Subobject}
		def.Layout, err = parseLayout(class.Description, classes[def.Name] != nil)
		if err != nil {
			return nil, fmt.Errorf("class %q: %w", def.Name, err)
		}
		c.Classes, classes[def.Name] = append(c.Classes, def), def
	}
	calls := map[string]*Call{}
	for _, call := range d.Calls {
		def := &Call{Name: call.Name, Command: call.Command, Reliable: call.Reliable, Input: call.Input, Target: classes[call.Class]}
		def.Layout, err = parseLayout(call.Description, calls[def.Name] != nil)
		if def.Target == nil && call.Class != "" {
			err = fmt.Errorf("there is no class %q", call.Class)
		}
		if err != nil {
			return nil, fmt.Errorf("call %q: %w", def.Name, err)
		}
		c.Calls, calls[def.Name] = append(c.Calls, def), def
	}
	return c, nil
}

func parseLayout(d layout.Description, taken bool) (*layout.Layout, error) {
	if taken {
		return nil, errors.New("it is described twice")
	}
	return layout.DescribedLayout(d)
}
