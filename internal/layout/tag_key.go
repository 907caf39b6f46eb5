package layout

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Go ignores a struct tag that is misspelt or malformed, and the field would then
// go to everyone. This file tells such a slip from the tags of other libraries.

var (
	// tagPair is one key:"value" at the start of a struct tag, as reflect reads it.
	tagPair = regexp.MustCompile(`^ *([^\x00- :"]+):"((?:[^"\\]|\\.)*)"`)
	// looseKey is a word that is followed by what might have been a value.
	looseKey = regexp.MustCompile(`(\pL+)\s*[:="']`)
	// audience is a condition, which no other library spells as we do.
	audience = regexp.MustCompile(`(?i)\b(to|skip) *= *(` + strings.Join(traitNames(), "|") + `|others|never)\b`)
)

// lookupTag returns the value of a struct tag's rep key, and whether it has one.
func lookupTag(all reflect.StructTag) (text string, tagged bool, err error) {
	text, tagged = all.Lookup("rep")
	rest, ours := string(all), 0
	for pair := tagPair.FindStringSubmatch(rest); pair != nil; pair = tagPair.FindStringSubmatch(rest) {
		rest = rest[len(pair[0]):]
		switch key, value := pair[1], pair[2]; {
		case key == "rep":
			ours++
		case isOnlyOurs(value) || lettersOf(key) == "rep":
			return "", false, fmt.Errorf(`its tag has the key %q, which would be ignored; write rep:"%s", after a space if another key comes first`, key, value)
		case !tagged && resemblesRep(key) && usesOurWords(value):
			return "", false, fmt.Errorf(`its tag has the key %q, which would be ignored; write rep:"%s", or add rep:"" if that key is another library's`, key, value)
		}
	}
	switch {
	case ours > 1:
		return "", false, errors.New("its tag has two rep keys, and the second would be ignored; join their options with a comma")
	case ours == 1 && !tagged, meantForUs(rest):
		return "", false, errors.New(`its tag is malformed; write rep:"…", with quotes around all options, no space at the colon, and one between keys`)
	}
	return text, tagged, nil
}

// meantForUs reports whether the malformed end of a struct tag holds our key or our
// options.
func meantForUs(rest string) bool {
	for _, key := range looseKey.FindAllStringSubmatch(rest, -1) {
		if resemblesRep(key[1]) {
			return true
		}
	}
	bare := strings.Trim(rest, ` ,;:"'`)
	_, err := parseTag(bare)
	return bare != "" && err == nil || audience.MatchString(rest)
}

// isOnlyOurs reports whether a value is one that no other library would take. A
// name, as in json:"position", or a range, as in validate:"max=9", is not.
func isOnlyOurs(value string) bool {
	t, err := parseTag(value)
	if err != nil {
		return false
	}
	quantized := (t.has("position") || t.has("vector")) && t.has("step") || (t.has("angle") || t.has("quat")) && t.has("bits")
	return quantized || audience.MatchString(value)
}

// usesOurWords reports whether a value has any option of ours, well formed or not.
func usesOurWords(value string) bool {
	flags, valued := optionNames()
	known := slices.Concat(flags, valued, traitNames(), []string{"-", "others", "never"})
	words := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return strings.ContainsRune(",=| ", r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(known, word) })
}

// resemblesRep reports whether a key is a longer name for ours, or ours with one
// slip of the finger that makes no well-known key.
func resemblesRep(key string) bool {
	key = lettersOf(key)
	wellKnown := []string{"dep", "prep", "rec", "ref", "reg", "rel", "repo", "repr", "req", "res", "resp", "rev", "sep"}
	if slices.Contains(wellKnown, key) {
		return false
	}
	if key == "rpe" || key == "erp" || key == "repgraph" || strings.HasPrefix(key, "replic") {
		return true
	}
	return oneSlipFromRep.MatchString(key)
}

// oneSlipFromRep is "rep" with at most one letter replaced, dropped or added.
var oneSlipFromRep = regexp.MustCompile(`^(.?ep|r.?p|re.?|.rep|r.ep|re.p|rep.)$`)

// lettersOf returns a key in lower case, without any punctuation around it.
func lettersOf(key string) string {
	return strings.ToLower(strings.TrimFunc(key, func(r rune) bool { return !unicode.IsLetter(r) }))
}
