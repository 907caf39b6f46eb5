package outline

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/repgraph/repgraph/internal/layout"
)

// An Outline is the part of docs/protocol.md's description that types depend on.
type Outline struct {
	Name, Hash string
	Classes    []Declaration
	// Calls has no replies, as each is with its request.
	Calls []Declaration
	// JSON is the whole description, on one line.
	JSON string `json:"-"`
}

// A Declaration is a class or a call.
type Declaration struct {
	Name           string
	Command, Input bool
	Class          string
	Timeout        int64  // of a request
	Answers        string // the request, if this is its reply
	Fields         []layout.FieldDescription
	Reply          *Declaration `json:"-"` // of a request
}

// Read takes what Schema.MarshalJSON wrote.
func Read(description []byte) (*Outline, error) {
	o := new(Outline)
	if err := json.Unmarshal(description, o); err != nil {
		return nil, notASchema(err)
	}
	if hash, err := hex.DecodeString(o.Hash); err != nil || len(hash) != 16 || o.Classes == nil || o.Calls == nil {
		return nil, notASchema(errors.New(`it lacks "hash", "classes" or "calls"`))
	}
	replies := map[string]*Declaration{}
	for _, call := range o.Calls {
		replies[call.Answers] = &call
	}
	o.Calls = slices.DeleteFunc(o.Calls, func(call Declaration) bool { return call.Answers != "" })
	for i, call := range o.Calls {
		if call.Timeout == 0 {
			continue
		}
		if o.Calls[i].Reply = replies[call.Name]; o.Calls[i].Reply == nil {
			return nil, notASchema(fmt.Errorf("no call answers the request %q", call.Name))
		}
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, description) // it has been parsed
	o.JSON = compact.String()
	return o, nil
}

func notASchema(cause error) error {
	return fmt.Errorf("it is not a schema's description (%w); write one with json.Marshal(schema)", cause)
}

// UnknownKind returns the error for a field of a type that a generator does not know.
func UnknownKind(path, kind string) error {
	return fmt.Errorf("field %q is of the unknown kind %q; use the server's version of repgraph", path, kind)
}

// Nest returns fields in which those whose names have dots are in structs. Those within have yet to be nested.
func Nest(fields []layout.FieldDescription) (nested []layout.FieldDescription) {
	for len(fields) > 0 {
		name, _, hasDot := strings.Cut(fields[0].Name, ".")
		if !hasDot {
			nested, fields = append(nested, layout.FieldDescription{Name: name, Type: fields[0].Type}), fields[1:]
			continue
		}
		group := layout.TypeDescription{Kind: "struct"}
		for ; len(fields) > 0 && strings.HasPrefix(fields[0].Name, name+"."); fields = fields[1:] {
			group.Fields = append(group.Fields, layout.FieldDescription{Name: fields[0].Name[len(name)+1:], Type: fields[0].Type})
		}
		nested = append(nested, layout.FieldDescription{Name: name, Type: group})
	}
	return nested
}

// Paths returns the names of a class's fields, and of the structs that hold them.
func (d *Declaration) Paths() (paths []string) {
	for _, field := range d.Fields {
		for i, c := range field.Name + "." {
			if c == '.' && !slices.Contains(paths, field.Name[:i]) {
				paths = append(paths, field.Name[:i])
			}
		}
	}
	return paths
}

// Identifier makes a name of any text, with only letters, digits and underscores.
func Identifier(text string) string {
	name := strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return '_'
	}, text)
	if name == "" || unicode.IsDigit([]rune(name)[0]) {
		return "_" + name
	}
	return name
}

// Quote returns a string as both languages write it.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}
