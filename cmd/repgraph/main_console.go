package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A console is where a command reports. It holds the result back until the
// command ends, so that with --json exactly one object is printed.
type console struct {
	stdout io.Writer
	stderr io.Writer // for progress and logs
	json   bool

	object any
	text   func(io.Writer)
}

// result sets what the command found: a struct or map for --json, and how to
// print it for people. It is shown even if the command then returns an error.
func (c *console) result(object any, text func(io.Writer)) { c.object, c.text = object, text }

// finish prints the result and the error, if any, and returns the exit status.
func (c *console) finish(err error, failure int) int {
	var output bytes.Buffer
	if c.json {
		err = c.encode(&output, err)
	} else if c.text != nil {
		c.text(&output)
	}
	if _, writeErr := output.WriteTo(c.stdout); writeErr != nil {
		err = errors.Join(err, writeErr)
	}
	if err != nil {
		fmt.Fprintln(c.stderr, "repgraph:", err)
		return failure
	}
	return exitOK
}

// encode writes the result with the key "error" added if the command failed,
// and returns that failure along with any of its own.
func (c *console) encode(w io.Writer, failure error) error {
	keys := map[string]json.RawMessage{}
	if c.object != nil {
		encoded, err := json.Marshal(c.object)
		if err == nil {
			err = json.Unmarshal(encoded, &keys)
		}
		failure = errors.Join(failure, err)
	}
	if failure != nil {
		keys["error"], _ = json.Marshal(failure.Error()) // a string always encodes
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return errors.Join(failure, encoder.Encode(keys))
}
