package layout

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
)

// A stand-in is a layout for a program that has a description and not the game's types.
// It is made in three steps: stand_in_type.go writes the struct and the tags that a game
// might have written, [Compile] compiles that as it does any other, and this file adds
// what no tag can say. So a stand-in has the game's encodings, and its fast paths.

// MaxStandInMemory is about the most bytes that the layouts of one [StandIns] can take,
// with their types and one value of each.
const MaxStandInMemory = 128 << 20

var errStandInMemory = fmt.Errorf("the types and their defaults would take over %d MiB", MaxStandInMemory>>20)

// StandIns makes stand-ins from descriptions that may come from anywhere, and bounds the
// work and the memory of them all. Its zero value is ready to use.
//
// It does not notice all that no game could have declared. For that, the caller must
// check that each layout describes itself as it was described.
type StandIns struct{ spent int64 }

func (s *StandIns) left() int64 { return MaxStandInMemory - s.spent }

func (s *StandIns) spend(bytes int64) error {
	if bytes > s.left() {
		return errStandInMemory
	}
	s.spent += bytes
	return nil
}

// Layout returns the stand-in for a class or a call or, with command, for what
// [Layout.DescribeCommand] described.
func (s *StandIns) Layout(d Description, command bool) (*Layout, error) {
	if _, err := DescribedLayout(d); err != nil { // from here on, the description is well formed
		return nil, err
	}
	whole, err := s.structOf(d.Fields, fieldOptions)
	if err != nil {
		return nil, err
	}
	const layoutBytes = 8 << 10
	if err := s.spend(layoutBytes + whole.cost); err != nil {
		return nil, err
	}
	l, err := Compile(whole.Type)
	if err != nil {
		return nil, err
	}
	for i, described := range d.Fields {
		f := &l.Fields[i]
		f.Name, f.promoted, l.Whole.Members[i].Name = described.Name, cmp.Or(described.Promoted, described.Name), described.Name
		if described.Update == "deltas" {
			f.Form = FormChain
		}
		f.Node.label(&described.Type, command)
	}
	return l, nil
}

// label gives a node, and those within it, the game's names, codecs and weights.
func (n *Node) label(d *TypeDescription, command bool) {
	if n.Axes != nil {
		n.Axes = slices.Clone(d.Axes)
	}
	if n.Codec != nil {
		described := d.codec()
		n.Codec.Name, n.Codec.Zero = described.Name, described.Zero
	}
	for i := range n.Members {
		n.Members[i].Name = d.Fields[i].Name
		n.Members[i].label(&d.Fields[i].Type, command)
	}
	if n.Elem == nil {
		return
	}
	n.Elem.label(d.Elem, command)
	switch {
	case n.Kind == KindArray || n.Kind == KindVector:
	case command:
		n.weight = max(n.describedWeight(), d.Weight)
	default: // it serves only to read defaults, where even a value of no size takes time
		n.weight = max(n.weight, n.Elem.countValues())
	}
}

// countValues returns how many values one is made of, without those that it points to.
func (n *Node) countValues() int64 {
	count := int64(1)
	if n.Kind == KindArray {
		count += int64(n.Length) * n.Elem.countValues()
	}
	for _, m := range n.Members {
		count += m.countValues()
	}
	return count
}

// Value decodes what [Layout.Write] wrote without symbols, for the stand-in of a class.
func (s *StandIns) Value(l *Layout, data []byte) (reflect.Value, error) {
	value, before := reflect.New(l.Type), s.left()/bytesPerWeight
	credit := before
	err := l.read(Decoder{Reader: bitio.NewReader(data), credit: &credit}, PtrOf(value))
	s.spent += (before - credit) * bytesPerWeight
	if errors.Is(err, errHeavy) {
		err = errStandInMemory
	}
	return value.Elem(), err
}
