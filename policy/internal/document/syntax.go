package document

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var slashComment = regexp.MustCompile(`(^|\s)/[/*]`)

// reportSyntax adds to the parser's error what most likely caused it.
func reportSyntax(text string, err error, report *Report) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		report.Add(Position{}, "not valid YAML or JSON: %v", err)
		return
	}
	at := Position{syntax.Mark.Line, syntax.Mark.Column}
	if strings.Contains(syntax.Message, "max depth") {
		report.Add(at, "this is nested over %d levels deep; flatten it", maxDepth)
		return
	}
	report.Add(at, "not valid YAML or JSON: %s; %s", syntax.Message, syntaxFix(text, syntax))
}

func syntaxFix(text string, syntax *yaml.LoadError) string {
	var line string
	if lines := strings.Split(text, "\n"); syntax.Mark.Line >= 1 && syntax.Mark.Line <= len(lines) {
		line = lines[syntax.Mark.Line-1]
	}
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	switch {
	case strings.Contains(text, "\n<<<<<<< "):
		return "resolve the merge conflict"
	case strings.HasPrefix(line, "```"):
		return "remove the lines of ``` around the text"
	case slashComment.MatchString(text):
		return `start a comment with "#", not a slash`
	case strings.Contains(syntax.Message, "anchor"):
		return "define an anchor, as &name, above its alias"
	case strings.Contains(syntax.ContextMsg, "flow"), strings.Contains(syntax.ContextMsg, "quoted"):
		return fmt.Sprintf("check the commas, quotes and brackets from line %d on", syntax.ContextMark.Line)
	case strings.Contains(indent, "\t"):
		return "indent with spaces, not tabs"
	}
	return `check the indentation, and that each line up to here reads "key: value"`
}
