package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/rs/zerolog"
)

// A console is where a command reports. It holds the result back until the
// command ends, so that with --json exactly one object is printed on standard
// output. Standard error then has only JSON lines, apart from help.
type console struct {
	stdout io.Writer
	stderr io.Writer // written through logger and messages
	json   bool

	object any
	text   func(io.Writer)
}

// result sets what the command found: a struct or map for --json, and how to
// print it for people. It is shown even if the command then returns an error.
func (c *console) result(object any, text func(io.Writer)) { c.object, c.text = object, text }

// logger returns the log of a command. Without --json, it has the given format.
func (c *console) logger(format zerolog.ConsoleWriter) zerolog.Logger {
	if c.json {
		return jsonLogger(c.stderr)
	}
	format.Out, format.NoColor = c.stderr, true
	return jsonLogger(format)
}

func jsonLogger(w io.Writer) zerolog.Logger { return zerolog.New(w).With().Timestamp().Logger() }

// messages returns where progress, warnings and errors are printed, in whole
// lines. With --json, each write is a log line of the given level.
func (c *console) messages(level zerolog.Level) io.Writer {
	if c.json {
		return logWriter{jsonLogger(c.stderr), level}
	}
	return c.stderr
}

// A logWriter logs each write as one message.
type logWriter struct {
	logger zerolog.Logger
	level  zerolog.Level
}

func (w logWriter) Write(text []byte) (int, error) {
	w.logger.WithLevel(w.level).Msg(strings.TrimSuffix(string(text), "\n"))
	return len(text), nil
}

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
		fmt.Fprintln(c.messages(zerolog.ErrorLevel), "repgraph:", err)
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
