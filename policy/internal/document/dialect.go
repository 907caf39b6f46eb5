package document

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

var (
	version12 = regexp.MustCompile(`(?m)^(%YAML[ \t]+1\.)2\b`)
	// quoted finds, as its first group, a string in quotes that starts a key or a value.
	quoted = regexp.MustCompile(`(?:^|[\s\x{a0}\x{200b}\x{feff}\[{,:])("(?:[^"\\\n]|\\.)*"|(?:'[^'\n]*')+)`)
	// escape finds a surrogate pair, or else skips any other escape.
	escape = regexp.MustCompile(`\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|\\.`)
)

// toParsersDialect rewrites what people's files have and the parser, which knows
// only YAML 1.1, refuses. A [Value] has no type, so the two versions mean the same.
func toParsersDialect(text string) string {
	var out strings.Builder
	done := 0
	for _, match := range quoted.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[2], match[3]
		out.WriteString(normalizeSpaces(text[done:start]))
		out.WriteString(joinSurrogates(text[start:end]))
		done = end
	}
	out.WriteString(normalizeSpaces(text[done:]))
	return version12.ReplaceAllString(out.String(), "${1}1")
}

// normalizeSpaces undoes the no-break and zero-width spaces of text that was pasted
// from a web page.
func normalizeSpaces(text string) string { return strings.Map(normalizeSpace, text) }

// normalizeSpace returns -1 for a space with no width.
func normalizeSpace(r rune) rune {
	switch r {
	case '\u00a0':
		return ' '
	case '\u200b', '\ufeff':
		return -1
	}
	return r
}

// joinSurrogates turns JSON's \ud83d\ude00 into YAML's \U0001f600. Spaces after the
// closing quote keep the rest of the line in its columns.
func joinSurrogates(literal string) string {
	if literal[0] != '"' {
		return literal
	}
	joined := escape.ReplaceAllStringFunc(literal, func(found string) string {
		var character string
		if len(found) != len(`\ud83d\ude00`) || json.Unmarshal([]byte(`"`+found+`"`), &character) != nil {
			return found
		}
		return fmt.Sprintf(`\U%08x`, []rune(character)[0])
	})
	return joined + strings.Repeat(" ", len(literal)-len(joined))
}
