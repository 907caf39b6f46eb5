package document

import (
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode returns a file's text with Unix line ends. It is UTF-8, unless a
// byte-order mark says otherwise.
func decode(data []byte, report *Report) (text string, ok bool) {
	text, _, err := transform.String(encoding.BOMOverride(transform.Nop), string(data))
	if err != nil {
		report.Add(Position{}, "%v; save the file as UTF-8", err)
		return "", false
	}
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text)
	return text, checkCharacters(text, report)
}

// checkCharacters reports the first that is not text, with its position.
func checkCharacters(text string, report *Report) (ok bool) {
	at := Position{1, 1}
	for i, r := range text {
		switch {
		case r == '\n':
			at = Position{at.Line + 1, 0}
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			report.Add(at, "byte %#x is not UTF-8; save the file as UTF-8", text[i])
			return false
		case unicode.IsControl(r) && r != '\t':
			report.Add(at, "control character %U is not text; remove it, or save the file as UTF-8", r)
			return false
		}
		at.Column++
	}
	return true
}
