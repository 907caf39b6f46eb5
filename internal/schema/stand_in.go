package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
)

// The limits of a description for [StandIn]. Those of its types are [layout.MaxStandInMemory].
const (
	// MaxStandInDescription is the most bytes, without spaces: enough for 50,000 fields.
	MaxStandInDescription = 4 << 20
	// maxStandInValues bounds the memory of parsing, where two bytes can ask for a whole field's.
	maxStandInValues = 1 << 19
)

// StandIn returns a schema for a program that has a game's description and not its code.
// Its catalog has the same description, hash and numbers as the game's, and its layouts
// read and write the same bits, over Go types that are made for it. A value with a custom
// codec is kept as its encoding, so updates must come from shadow.Table.WriteMirrorUpdate.
//
// A description does not say which classes open on a multicast, so those are named. The
// description may come from anywhere. Go never frees a type, but it makes each only once,
// so only a description that is new to the process leaves memory behind.
func StandIn(description []byte, openOnMulticast ...string) (*Schema, error) {
	s := new(Schema)
	if err := s.StandIn(description, openOnMulticast); err != nil {
		return nil, err
	}
	return s, nil
}

// StandIn is the function of that name, for a zero schema that the caller holds.
func (s *Schema) StandIn(text []byte, openOnMulticast []string) error {
	d, err := readDescription(text)
	if err != nil {
		return fmt.Errorf("the schema's description: %w", err)
	}
	if err := s.declareDescribed(&d, openOnMulticast); err != nil {
		return fmt.Errorf("schema %.200q: %w", d.Name, err)
	}
	c, err := s.Catalog()
	if err != nil {
		return err
	}
	if err := checkSame(&c.description, &d); err != nil {
		return fmt.Errorf("schema %.200q: %w", d.Name, err)
	}
	return nil
}

// OpenOnMulticast returns the names of those classes, as [StandIn] takes them.
func (c *Catalog) OpenOnMulticast() (names []string) {
	for _, def := range c.Classes {
		if def.OpenOnMulticast {
			names = append(names, def.Name)
		}
	}
	return names
}

func readDescription(text []byte) (d description, err error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, bytes.TrimPrefix(text, []byte("\uFEFF"))); err != nil {
		return d, err
	}
	text = compact.Bytes()
	if len(text) > MaxStandInDescription || bytes.Count(text, []byte(","))+bytes.Count(text, []byte("{")) > maxStandInValues {
		return d, fmt.Errorf("it is too large, with %d bytes; the limits are %d bytes and %d values", len(text), MaxStandInDescription, maxStandInValues)
	}
	if err := json.Unmarshal(text, &d); err != nil {
		return d, err
	}
	if d.Hash == "" || d.Classes == nil || d.Calls == nil {
		return d, errors.New(`it lacks "hash", "classes" or "calls"`)
	}
	return d, nil
}

func (s *Schema) declareDescribed(d *description, openOnMulticast []string) error {
	s.Name = d.Name
	s.SetBuild(d.Build)
	standIns, classes := new(layout.StandIns), map[string]*Class{}
	for _, class := range d.Classes {
		def, err := s.declareDescribedClass(class, standIns)
		if err != nil {
			return fmt.Errorf("%v: %w", class.subject(), err)
		}
		classes[def.Name] = def
	}
	for _, name := range openOnMulticast {
		if classes[name] == nil {
			return fmt.Errorf("it has no class %.200q to open on a multicast", name)
		}
		classes[name].OpenOnMulticast = true
	}
	calls := map[string]*Call{}
	for _, call := range d.Calls { // in order of name, so a request comes before its reply
		def, err := describedCall(call, classes, calls)
		if err == nil {
			def.Layout, err = standIns.Layout(call.Description, call.Command)
		}
		if err != nil {
			return fmt.Errorf("%v: %w", call.subject(), err)
		}
		s.AddCall(def, def.Layout.Type, nil)
		calls[def.Name] = def
	}
	for _, call := range d.Calls {
		if call.Timeout != 0 && calls[call.Name].Reply == nil {
			return fmt.Errorf("%v: it has no reply", call.subject())
		}
	}
	return nil
}

func (s *Schema) declareDescribedClass(d classDescription, standIns *layout.StandIns) (*Class, error) {
	l, err := standIns.Layout(d.Description, false)
	if err != nil {
		return nil, err
	}
	def := &Class{Name: d.Name, Layout: l, Subobject: d.Subobject, describesDefaults: len(d.Defaults) > 0}
	var defaults reflect.Value
	if def.describesDefaults {
		defaults, err = standIns.Value(l, d.Defaults)
		if err != nil {
			return nil, fmt.Errorf("its defaults: %w", err)
		}
	}
	s.AddClass(def, l.Type, defaults)
	return def, nil
}

// describedCall returns a call without its layout, and links a reply with its request.
func describedCall(d callDescription, classes map[string]*Class, calls map[string]*Call) (*Call, error) {
	def := &Call{
		Name: d.Name, Target: classes[d.Class], Command: d.Command, Reliable: d.Reliable, Input: d.Input,
		Timeout: time.Duration(d.Timeout) * time.Millisecond, Answers: calls[d.Answers],
	}
	switch {
	case d.Class != "" && def.Target == nil:
		return nil, fmt.Errorf("there is no class %.200q", d.Class)
	case d.Input && (!d.Command || d.Reliable || d.Class != ""):
		return nil, errors.New("an input must be an unreliable command, on no actor")
	case d.Timeout != 0 && (!d.Command || !d.Reliable || def.Timeout <= 0):
		return nil, errors.New("a request must be a reliable command, with a time-out above zero")
	case d.Answers == "":
		return def, nil
	case def.Answers == nil || def.Answers.Timeout == 0 || def.Answers.Reply != nil:
		return nil, fmt.Errorf("there is no request %.200q that lacks a reply", d.Answers)
	case d.Command || !d.Reliable || d.Class != "":
		return nil, errors.New("a reply must be a reliable call, on no actor")
	}
	def.Answers.Reply = def
	return def, nil
}

// checkSame returns an error unless a stand-in describes itself as it was described.
func checkSame(made, given *description) error {
	for i, class := range given.Classes {
		if !sameJSON(made.Classes[i], class) {
			return fmt.Errorf("%v: %w", class.subject(), errUndeclarable)
		}
	}
	for i, call := range given.Calls {
		if !sameJSON(made.Calls[i], call) {
			return fmt.Errorf("%v: %w", call.subject(), errUndeclarable)
		}
	}
	if made.Hash != given.Hash {
		return errors.New("its hash is not that of the rest; it has been edited, or is from a newer repgraph")
	}
	return nil
}

var errUndeclarable = errors.New("this repgraph would not describe it so; the description has been edited, or is from another version")
