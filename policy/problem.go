package policy

import (
	"fmt"
	"strings"

	"github.com/repgraph/repgraph/policy/internal/document"
)

// A Problem is an error or a warning about one place in a file.
type Problem struct {
	_ struct{}

	File string `json:"file"`
	// Line and Column start at 1. They are zero for the file as a whole.
	Line   int `json:"line"`
	Column int `json:"column"`
	// Message gives the cause and the fix.
	Message string `json:"message"`
}

// String returns "file:line:column: message".
func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, p.Message)
}

// Problems is the error for a bad file: all that is wrong with it, in order.
type Problems []Problem

// Error returns a line for each problem.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

func problems(file string, report *document.Report) (ps Problems) {
	for _, note := range report.Notes() {
		ps = append(ps, Problem{File: file, Line: note.Line, Column: note.Column, Message: note.Message})
	}
	return ps
}

// about returns a decoder whose messages start as `class "Chest": `.
func about(report *document.Report, kind, name string) document.Decoder {
	return document.Decoder{Report: report, Subject: kind + " " + document.Quote(name)}
}
