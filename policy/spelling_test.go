package policy_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/repgraph/repgraph/policy"
)

const clean = `tick_rate: 20
connection:
  bandwidth: 50000
nodes:
  world: {type: grid}
  all: {type: always_relevant}
classes:
  Café: {route: all, frequency: 0.5, auto_flush: false, cull_distance: none}
`

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFilesAsPeopleSaveThemMeanTheSame(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	load := func(t *testing.T, text string) string {
		return describe(must(parse(t, text).Build(policy.Class{Name: "Café"})))
	}
	want := load(t, clean)
	for name, text := range map[string]string{
		"byte-order mark":   "\ufeff" + clean,
		"Windows":           inUTF16("\ufeff"+with("\n", "\r\n"), binary.LittleEndian),
		"big-endian":        inUTF16("\ufeff"+clean, binary.BigEndian),
		"YAML 1.2":          "# tuned\n%YAML 1.2\n---\n" + clean,
		"YAML 1.1":          "%YAML 1.1\n---\n" + clean,
		"other bases":       with("20", "0x14", "50000", "0b110010 kB/s"),
		"octal":             with("20", "0o24", "50000", "0xC3_50"),
		"tags of types":     with("20", "!!int 20", "0.5", `!!float "0.5"`, "{type: grid}", "!!map {type: !!str grid}"),
		"pasted quotes":     with("50000", "\"50\u00a0kB/s\"", "auto_flush", "'auto\u00a0flush'", "  ", "\u00a0\u200b\u00a0"),
		"carriage returns":  with("\n", "\r"),
		"no-break spaces":   with(" ", "\u00a0"),
		"document markers":  "---\n" + clean + "---\n",
		"capitals":          strings.NewReplacer("WORLD", "world", "ALL:", "all:").Replace(strings.ToUpper(clean)),
		"camel case":        with("tick_rate", "tickRate", "always_relevant", "AlwaysRelevant", "auto_flush", "auto-flush"),
		"quoted numbers":    with("20", `"20"`, "0.5", "' .5 '", "false", `"No"`),
		"units":             with("20", "20hz", "50000", "50 KB/s", "0.5", "0.5 Hz"),
		"bits":              with("50000", "400kbps"),
		"other numerals":    with("20", "020.0", "50000", "50_000", "0.5", "5e-1"),
		"bare types":        with("{type: grid}", "grid", "route: all", "route: [all, all]"),
		"anchors and merge": with("{type: grid}", "&grid {type: grid}", "{type: always_relevant}", "{<<: *grid, type: always_relevant}"),
		"JSON": `{
	"$schema": "https:\/\/example.com\/policy.schema.json",
	"tick_rate":20, "connection": {"bandwidth": "0.05MB/s"},
	"nodes": {"world": {"type": "grid"}, "all": {"type": "always_relevant"}},
	"classes": {"Caf\u00e9": {"route": ["all"], "frequency": 0.5, "auto_flush": false, "cull_distance": "none"}}
}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got := load(t, text); got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func TestAQuotedNameIsKeptAsItIsWritten(t *testing.T) {
	for written, name := range map[string]string{
		"\"Big\u00a0Chest\"":         "Big\u00a0Chest",
		"'Ann''s\u00a0\u200bChest'":  "Ann's\u00a0\u200bChest",
		"Big\u00a0Chest":             "Big Chest",
		`"\ud83d\uDE00\ud83c\udf81"`: "😀🎁",
		`"\\ud83d\\ude00"`:           `\ud83d\ude00`,
		`'\ud83d\ude00'`:             `\ud83d\ude00`,
	} {
		g := must(parse(t, "# it's \"pasted\nclasses:\n\u00a0\u00a0"+written+":\u00a0{}").Build())
		if got := slices.Collect(maps.Keys(maps.Collect(g.Classes()))); !slices.Equal(got, []string{name}) {
			t.Errorf("%s gave %q, want %q", written, got, name)
		}
	}
}

func TestAFileThatCannotMeanWhatItSaysIsRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		inUTF16(clean, binary.LittleEndian):    "1:2: …save the file as UTF-8",
		inUTF16(clean, binary.BigEndian):       "1:1: …save the file as UTF-8",
		"classes: !include classes.yaml":       `1:10: the tag "!include"`,
		"nodes: !mine {a: grid}":               `1:8: the tag "!mine"`,
		"up: !!binary eg==":                    `1:5: the tag "!!binary"`,
		"!env up: z":                           `1:1: the tag "!env"`,
		"tick_rate: 0x":                        "1:12: …use a",
		"tick_rate: 0xffffffffffffffffff":      "1:12: …use a",
		`{"groups": ["\ud83d"]}`:               "1:…invalid Unicode",
		`{"groups": ["\ud83d\ude00"], "x": 1}`: `1:30: unknown key "x"`,
	} {
		_, err := policy.Parse("p.yaml", []byte(text))
		wantProblems(t, err, want)
	}
}

func repeat(n int, format string) string {
	var s strings.Builder
	for i := range n {
		fmt.Fprintf(&s, format, i, i+1)
	}
	return s.String()
}

func TestAFilePastALimitIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"size":        {strings.Repeat("#", 1<<20+1), " the file is over the limit of 1 MiB"},
		"depth":       {strings.Repeat("[", 40) + strings.Repeat("]", 40), "1:34: …over 32 levels"},
		"great depth": {strings.Repeat("[", 100_000), "1:…over 32 levels"},
		"own alias":   {"groups: &a [*a]", "1:13: …alias that contains itself"},
		"aliases":     {"a0: &a0 x\n" + repeat(20, "a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d, *a%[1]d]\n"), "…aliases expanded"},
		"long alias":  {"groups: [&a " + strings.Repeat("x", 100_000) + strings.Repeat(", *a", 50) + "]", "1:…aliases expanded"},
		"nodes":       {"nodes:\n" + repeat(257, " n%d-%d: grid\n"), "258:2: there are 257 nodes; use at most 256"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := policy.Parse("p.yaml", []byte(c.text))
			wantProblems(t, err, c.want)
		})
	}
}

func TestAFloodOfErrorsIsCutShort(t *testing.T) {
	_, err := policy.Parse("p.yaml", []byte(repeat(500, "key%d: %d\n")))
	wantProblems(t, err, append(make([]string, 100), " and 400 more")...)
}

func BenchmarkParseTheMostClasses(b *testing.B) {
	text := []byte("classes:\n  C0:\n" + repeat(16_000, "  C%[2]d: {extends: C%[1]d, cull_distance: 50, frequency: 2}\n"))
	for b.Loop() {
		must(policy.Parse("p.yaml", text))
	}
}
