package tsgen

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/repgraph/repgraph/internal/layout"
)

// A description is the part of docs/protocol.md's that types depend on.
type description struct {
	Hash    string
	Classes []declaration
	Calls   []declaration
}

// A declaration is a class or a call.
type declaration struct {
	Name    string
	Command bool
	Input   bool
	Class   string
	Timeout int64  // of a request
	Answers string // the request, if this is its reply
	Fields  []layout.FieldDescription
}

// A Module is generated TypeScript, and a count of what it declares.
type Module struct {
	Text           string
	Classes, Calls int
}

// Generate takes what Schema.MarshalJSON wrote.
func Generate(schema []byte) (Module, error) {
	var d description
	if err := json.Unmarshal(schema, &d); err != nil {
		return Module{}, notASchema(err)
	}
	if hash, err := hex.DecodeString(d.Hash); err != nil || len(hash) != 16 || d.Classes == nil || d.Calls == nil {
		return Module{}, notASchema(errors.New(`it lacks "hash", "classes" or "calls"`))
	}
	g := generator{taken: map[string]bool{}}
	var classes, calls, commands, requests, inputs []string
	for _, class := range d.Classes {
		classes = append(classes, g.class(class))
	}
	for _, call := range d.Calls {
		switch {
		case call.Answers != "": // it goes with its request
		case call.Timeout != 0:
			requests = append(requests, g.request(call, d.Calls))
		case call.Input:
			inputs = append(inputs, property(call.Name)+": "+g.declare(call, identifier(call.Name)+"Input"))
		case call.Command:
			commands = append(commands, g.call(call))
		default:
			calls = append(calls, g.call(call))
		}
	}
	if g.err != nil {
		return Module{}, g.err
	}
	types := []string{"classes: " + block(classes), "calls: " + block(calls), "commands: " + block(commands)}
	if len(requests) > 0 {
		types = append(types, "requests: "+block(requests))
	}
	if len(inputs) > 0 {
		types = append(types, "inputs: "+block(inputs))
	}
	return Module{g.module(block(types), schema), len(d.Classes), len(d.Calls) - len(requests)}, nil
}

func notASchema(cause error) error {
	return fmt.Errorf("it is not a schema's description (%w); write one with json.Marshal(schema)", cause)
}

// A generator gathers a module's parts. It keeps the first error.
type generator struct {
	interfaces strings.Builder
	taken      map[string]bool
	codecs     []string // the path of each use of a custom type
	err        error
}

func (g *generator) class(class declaration) string {
	state := g.declare(class, identifier(class.Name)+"State")
	var paths, elements []string
	for _, field := range class.Fields {
		for i, c := range field.Name + "." {
			if c == '.' && !slices.Contains(paths, quote(field.Name[:i])) {
				paths = append(paths, quote(field.Name[:i]))
			}
		}
		if field.Update == "elements" {
			path, key := class.Name+"."+field.Name, "number"
			if field.Type.Key != nil {
				key = g.typeOf(field.Type.Key, path)
			}
			elements = append(elements, property(field.Name)+": "+inline([]string{"key: " + key, "value: " + g.typeOf(field.Type.Elem, path)}))
		}
	}
	return property(class.Name) + ": " + block([]string{"state: " + state, "field: " + union(paths), "elements: " + block(elements)})
}

func (g *generator) request(request declaration, calls []declaration) string {
	i := slices.IndexFunc(calls, func(call declaration) bool { return call.Answers == request.Name })
	if i < 0 {
		g.err = cmp.Or(g.err, notASchema(fmt.Errorf("no call answers the request %q", request.Name)))
		return ""
	}
	return g.call(request, "reply: "+g.declare(calls[i], identifier(request.Name)+"Reply"))
}

// call declares the arguments of a call or a command, and returns its entry in Types.
func (g *generator) call(call declaration, more ...string) string {
	actor := "undefined"
	if call.Class != "" {
		actor = quote(call.Class)
	}
	return property(call.Name) + ": " + inline(append([]string{"args: " + g.declare(call, identifier(call.Name)+"Args"), "actor: " + actor}, more...))
}

// declare writes the interface of a class's state, a call's arguments or a reply, and
// returns how Types refers to it.
func (g *generator) declare(d declaration, wanted string) string {
	name := wanted
	for n := 2; g.taken[name]; n++ {
		name = fmt.Sprint(wanted, n)
	}
	g.taken[name] = true
	codecs := len(g.codecs)
	body := block(g.members(d.Fields, d.Name))
	if len(g.codecs) == codecs {
		fmt.Fprintf(&g.interfaces, "export interface %s %s\n\n", name, body)
		return name
	}
	fmt.Fprintf(&g.interfaces, "export interface %s<C = unknown> %s\n\n", name, body)
	return name + "<C>"
}

func (g *generator) module(types string, schema []byte) string {
	imports, parameter, withCodecs := "Schema", "", ""
	if len(g.codecs) > 0 {
		slices.Sort(g.codecs)
		imports, parameter = "Codecs, Decoded, Schema", "<C = unknown>"
		withCodecs = fmt.Sprintf(`
/** Returns the schema with codecs for its custom fields, which then have the codecs' types. */
export function withCodecs<C extends Codecs<%s>>(codecs: C): Schema<Types<C>> {
  return { description: schema.description, codecs };
}
`, union(slices.Compact(g.codecs)))
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, schema) // it has been parsed
	return fmt.Sprintf(`// Code generated by "repgraph schema". DO NOT EDIT.

import type { %s } from "@repgraph/client";

%sexport type Types%s = %s;

export const schema: Schema<Types> = {
  description: %s,
};
%s`, imports, &g.interfaces, parameter, types, &compact, withCodecs)
}

// identifier makes a TypeScript name of any text.
func identifier(text string) string {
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

func property(name string) string {
	if identifier(name) == name {
		return name
	}
	return quote(name)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func union(options []string) string {
	if len(options) == 0 {
		return "never"
	}
	return strings.Join(options, " | ")
}

func block(members []string) string {
	if len(members) == 0 {
		return "{}"
	}
	return "{\n  " + strings.ReplaceAll(strings.Join(members, ";\n"), "\n", "\n  ") + ";\n}"
}

func inline(members []string) string {
	if len(members) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(members, "; ") + " }"
}
