package csgen

import (
	"slices"
	"strings"
	"unicode"

	"github.com/repgraph/repgraph/cmd/repgraph/outline"
)

// A scope has the names that are taken in a namespace or a type.
type scope map[string]bool

// membersOf returns that of a type, with its own name and those of the members that it inherits.
func membersOf(names ...string) scope {
	s := scope{}
	for _, name := range append(names, "Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString") {
		s[name] = true
	}
	return s
}

// add returns an identifier for some text. One that is taken, or is a keyword, gains underscores.
func (s scope) add(text string) string {
	name := outline.Identifier(text)
	for s[name] || slices.Contains(keywords, name) {
		name += "_"
	}
	s[name] = true
	return name
}

var keywords = strings.Fields(`abstract as base bool break byte case catch char checked class const continue decimal default delegate do
	double else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is lock long
	namespace new null object operator out override params private protected public readonly ref return sbyte sealed short sizeof stackalloc
	static string struct switch this throw true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while`)

func capitalized(name string) string {
	letters := []rune(name)
	return string(unicode.ToUpper(letters[0])) + string(letters[1:])
}
