package document

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The limits of a file. Values and text are counted with aliases expanded.
const (
	MaxSize   = 1 << 20
	maxDepth  = 32
	maxValues = 250_000
	maxText   = 4 << 20
)

// Read parses a file. It returns nil, and reports why, if there is nothing to
// go on with.
func Read(data []byte, report *Report) *Value {
	if len(data) > MaxSize {
		report.Add(Position{}, "the file is over the limit of %d MiB; check that it is the right one", MaxSize>>20)
		return nil
	}
	text, ok := decode(data, report)
	if !ok {
		return nil
	}
	root := parse(toParsersDialect(text), report)
	if root == nil {
		return nil
	}
	b := builder{report: report}
	if v := b.value(root, 0); !b.refused {
		return v
	}
	return nil
}

// parse returns the root of the one document in text that is not empty.
func parse(text string, report *Report) (root *yaml.Node) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			if root == nil {
				report.Add(Position{1, 1}, `the file is empty; the shortest one is "version: 1"`)
			}
			return root
		case err != nil:
			reportSyntax(text, err, report)
			return nil
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			report.Add(positionOf(doc.Content[0]), `a second document starts here; keep one, and remove the "---" between them`)
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

func positionOf(n *yaml.Node) Position { return Position{n.Line, n.Column} }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// hasKnownTag reports whether a node has no tag written, or one that only restates
// a type. Any other, such as !include, asks for work that would not be done.
func hasKnownTag(n *yaml.Node) bool {
	known := []string{"!", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!merge"}
	return n.Style&yaml.TaggedStyle == 0 || slices.Contains(known, n.ShortTag())
}

// A builder turns the parser's nodes into values, within the limits.
type builder struct {
	report       *Report
	values, text int
	refused      bool
}

func (b *builder) value(n *yaml.Node, depth int) *Value {
	v := &Value{Position: positionOf(n)}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if !b.admit(n, v.Position, depth) {
		return v
	}
	switch {
	case !hasKnownTag(n):
		b.report.Add(positionOf(n), "the tag %s means nothing in a policy; remove it, and write the value out in full", Quote(n.ShortTag()))
		b.refused = true
	case n.Kind == yaml.SequenceNode:
		v.Kind = List
		for _, item := range n.Content {
			if !b.refused {
				v.Items = append(v.Items, b.value(item, depth+1))
			}
		}
	case n.Kind == yaml.MappingNode:
		v.Kind, v.Entries = Mapping, b.entries(n, depth+1)
	case !isNull(n):
		v.Kind, v.Text = Scalar, strings.TrimSpace(n.Value)
	}
	return v
}

func (b *builder) admit(n *yaml.Node, at Position, depth int) bool {
	b.values++
	b.text += len(n.Value)
	switch {
	case b.refused:
	case depth > maxDepth:
		b.report.Add(at, "this is nested over %d levels deep; flatten it, and check for an alias that contains itself", maxDepth)
	case b.values > maxValues || b.text > maxText:
		b.report.Add(at, "with its aliases expanded, the file is over the limit of %d values or %d MiB; use fewer", maxValues, maxText>>20)
	default:
		return true
	}
	b.refused = true
	return false
}

// entries returns a mapping's own entries, and then those that "<<" merges in
// and it does not override.
func (b *builder) entries(n *yaml.Node, depth int) (entries []Entry) {
	var merged []Entry
	seen, folded := map[string]Position{}, map[string]bool{}
	for i := 0; i+1 < len(n.Content) && !b.refused; i += 2 {
		key, value := b.value(n.Content[i], depth), b.value(n.Content[i+1], depth)
		first, duplicate := seen[key.Text]
		switch {
		case b.refused:
		case key.Text == "":
			b.report.Add(key.Position, "this key is %v; use a name", key)
		case duplicate:
			b.report.Add(key.Position, "duplicate key %v, first given on line %d; keep one", key, first.Line)
		case key.Text == "<<":
			seen[key.Text], merged = key.Position, b.merge(value)
		default:
			seen[key.Text], folded[Fold(key.Text)] = key.Position, true
			entries = append(entries, Entry{Position: key.Position, Key: key.Text, Value: value})
		}
	}
	for _, e := range merged {
		if !folded[Fold(e.Key)] {
			folded[Fold(e.Key)] = true
			e.merges++
			entries = append(entries, e)
		}
	}
	return entries
}

func (b *builder) merge(sources *Value) (entries []Entry) {
	for _, source := range sources.Elements() {
		if source.Kind != Mapping {
			b.report.Add(source.Position, `"<<" is given %v; give it the alias of a mapping`, source)
		}
		entries = append(entries, source.Entries...)
	}
	return entries
}
