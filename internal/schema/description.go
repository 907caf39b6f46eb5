package schema

import (
	"bytes"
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
	Class    string `json:"class,omitempty"`
	Timeout  int64  `json:"timeout,omitempty"` // of a request, in milliseconds
	Answers  string `json:"answers,omitempty"` // the request, if this is its reply
	layout.Description
}

// Difference says how a server's schema, given as its description, differs from
// this one, a client's.
func (c *Catalog) Difference(server []byte) string {
	var there description
	if json.Unmarshal(server, &there) != nil {
		return "the schemas differ"
	}
	return "the client's schema (here) is not the server's (there): " + c.description.difference(&there)
}

func (c *Catalog) describe() error {
	d := description{Name: c.schema.Name, Build: c.schema.build, Classes: []classDescription{}, Calls: []callDescription{}}
	for _, def := range c.Classes {
		class := classDescription{Name: def.Name, Subobject: def.Subobject, Description: def.Layout.Describe()}
		if !def.Defaults.Elem().IsZero() {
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

// difference names the first way in which the server's schema, there, differs
// from the client's, here.
func (here *description) difference(there *description) string {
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
	if here.Timeout != there.Timeout || here.Answers != there.Answers {
		return "its time-out, or what it answers, differs"
	}
	return layout.Diff(here.Description, there.Description)
}
