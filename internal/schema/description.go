package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// HashSize is the bytes of a [Catalog]'s hash.
const HashSize = 16

// A description is all that a decoder needs to know of a schema.
type description struct {
	// Hash is that of the rest, in hexadecimal. It travels with the description so
	// that a client in another language need not reproduce Go's JSON byte for byte.
	Hash string `json:"hash,omitempty"`
	Name string `json:"name"`
	Build
	Classes []classDescription `json:"classes"`
	Calls   []callDescription  `json:"calls"`
}

type classDescription struct {
	Name      string `json:"name"`
	Subobject bool   `json:"subobject,omitempty"`
	layout.Description
	// Defaults is the default state as a whole value, unless that is all zeros.
	Defaults []byte `json:"defaults,omitempty"`
}

type callDescription struct {
	Name     string `json:"name"`
	Command  bool   `json:"command,omitempty"`
	Reliable bool   `json:"reliable,omitempty"`
	Input    bool   `json:"input,omitempty"`
	Class    string `json:"class,omitempty"`
	Timeout  int64  `json:"timeout,omitempty"` // of a request, in milliseconds
	Answers  string `json:"answers,omitempty"` // the request, if this is its reply
	layout.Description
}

func (c *Catalog) describe() error {
	d := description{Name: c.schema.Name, Build: c.schema.build, Classes: []classDescription{}, Calls: []callDescription{}}
	for _, def := range c.Classes {
		class := classDescription{Name: def.Name, Subobject: def.Subobject, Description: def.Layout.Describe()}
		if def.describesDefaults || !def.Defaults.Elem().IsZero() {
			var w bitio.Writer
			if err := def.Layout.Write(&w, layout.PtrOf(def.Defaults), nil, nil); err != nil {
				return fmt.Errorf("class %q: its defaults: %w", def.Name, err)
			}
			class.Defaults = w.Data()
		}
		d.Classes = append(d.Classes, class)
	}
	for _, def := range c.Calls {
		call := callDescription{Name: def.Name, Command: def.Command, Reliable: def.Reliable, Description: def.Layout.Describe()}
		call.Input = def.Input
		if def.Command {
			call.Description = def.Layout.DescribeCommand()
		}
		if def.Target != nil {
			call.Class = def.Target.Name
		}
		if def.Answers != nil {
			call.Answers = def.Answers.Name
		}
		call.Timeout = def.Timeout.Milliseconds()
		d.Calls = append(d.Calls, call)
	}
	unhashed, err := json.Marshal(d)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(unhashed)
	copy(c.Hash[:], sum[:])
	d.Hash = hex.EncodeToString(c.Hash[:])
	c.description = d
	c.JSON, err = json.Marshal(d)
	return err
}
