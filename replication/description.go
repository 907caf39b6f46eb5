package replication

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

const schemaHashSize = 16

// A schemaDescription is all that a decoder needs to know of a schema.
type schemaDescription struct {
	// Hash is that of the rest, in hexadecimal. It travels with the description so
	// that a client in another language need not reproduce Go's JSON byte for byte.
	Hash    string             `json:"hash,omitempty"`
	Name    string             `json:"name"`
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
	Class    string `json:"class,omitempty"`
	layout.Description
}

// MarshalJSON describes the schema for decoders that lack its Go types, in the
// form that docs/protocol.md gives.
func (s *Schema) MarshalJSON() ([]byte, error) {
	c, err := s.catalog()
	if err != nil {
		return nil, err
	}
	return bytes.Clone(c.json), nil
}

func (c *catalog) describe() error {
	d := schemaDescription{Name: c.schema.name, Classes: []classDescription{}, Calls: []callDescription{}}
	for _, def := range c.classes {
		class := classDescription{Name: def.name, Subobject: def.subobject, Description: def.layout.Describe()}
		if !def.defaults.Elem().IsZero() {
			var w bitio.Writer
			if err := def.layout.Write(&w, layout.PtrOf(def.defaults), nil, nil); err != nil {
				return fmt.Errorf("class %q: its defaults: %w", def.name, err)
			}
			class.Defaults = w.Data()
		}
		d.Classes = append(d.Classes, class)
	}
	for _, def := range c.calls {
		call := callDescription{Name: def.name, Command: def.command, Reliable: def.reliable, Description: def.layout.Describe()}
		if def.command {
			call.Description = def.layout.DescribeCommand()
		}
		if def.target != nil {
			call.Class = def.target.name
		}
		d.Calls = append(d.Calls, call)
	}
	unhashed, err := json.Marshal(d)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(unhashed)
	copy(c.hash[:], sum[:])
	d.Hash = hex.EncodeToString(c.hash[:])
	c.description = d
	c.json, err = json.Marshal(d)
	return err
}

// difference names the first way in which the server's schema, there, differs
// from the client's, here.
func (here *schemaDescription) difference(there *schemaDescription) string {
	if here.Name != there.Name {
		return fmt.Sprintf("the schema is %q here and %q there", here.Name, there.Name)
	}
	if d := firstDifference("class", here.Classes, there.Classes); d != "" {
		return d
	}
	if d := firstDifference("call", here.Calls, there.Calls); d != "" {
		return d
	}
	return "their descriptions differ"
}

// A described is a class or a call.
type described[T any] interface {
	name() string
	difference(there T) string
}

func firstDifference[T described[T]](kind string, here, there []T) string {
	for i := range max(len(here), len(there)) {
		switch {
		case i == len(there) || i < len(here) && here[i].name() < there[i].name():
			return fmt.Sprintf("%s %q is here but not there", kind, here[i].name())
		case i == len(here) || here[i].name() > there[i].name():
			return fmt.Sprintf("%s %q is there but not here", kind, there[i].name())
		}
		if d := here[i].difference(there[i]); d != "" {
			return fmt.Sprintf("%s %q: %s", kind, here[i].name(), d)
		}
	}
	return ""
}

func (here classDescription) name() string { return here.Name }
func (here callDescription) name() string  { return here.Name }

func (here classDescription) difference(there classDescription) string {
	switch d := layout.Diff(here.Description, there.Description); {
	case d != "":
		return d
	case here.Subobject != there.Subobject:
		return "it is a subobject on one side only"
	case !bytes.Equal(here.Defaults, there.Defaults):
		return "its defaults differ"
	}
	return ""
}

func (here callDescription) difference(there callDescription) string {
	if here.Command != there.Command || here.Reliable != there.Reliable || here.Class != there.Class {
		return "its direction, reliability or class differs"
	}
	return layout.Diff(here.Description, there.Description)
}
