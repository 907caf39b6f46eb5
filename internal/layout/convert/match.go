package convert

import (
	"slices"
	"strings"

	"github.com/repgraph/repgraph/internal/layout"
)

// A Plan pairs the fields of a remote layout with those of a local one. It may be
// used only if none of its differences has a refusal.
type Plan struct {
	Remote, Local *layout.Layout
	// Pieces has those of each remote field, in the order of their bits.
	Pieces      [][]*Piece
	Differences []Difference

	all []*Piece // of all fields
}

// A Piece is a remote field or, if that is a struct, one of its members. So it does
// not matter which structs are atomic on either side.
type Piece struct {
	*Value
	// Field is the index of the local field that holds it, unless it is skipped.
	Field  int
	Offset uintptr // within that field
	Whole  bool    // it is all of that field
}

// A Value pairs a remote type with a local one.
type Value struct {
	// Path is the local name, for errors.
	Path          string
	Remote, Local *layout.Node // Local is nil for a value that is skipped
	Key, Elem     *Value

	members []member // one for each remote member
	axes    []int    // for each remote axis, the local one or -1
}

type member struct {
	*Value
	offset uintptr
}

// Skipped reports whether the local side lacks the value.
func (v *Value) Skipped() bool { return v.Local == nil }

// A Difference is one way in which two layouts differ.
type Difference struct {
	Path string
	// Remote and Local say what it is on each side. One is empty if that side lacks it.
	Remote, Local string
	// Refusal, unless it is empty, says why no value can be carried across.
	Refusal string
}

// A leaf is a local field or, within those that are structs, a member.
type leaf struct {
	Piece
	path    string
	node    *layout.Node
	matched bool
}

type matcher struct {
	*Plan
	leaves  []*leaf
	byPath  map[string]*leaf
	structs map[string]bool // the paths that lead to leaves
}

// Match compares two layouts. The local one may be described too, if only the
// differences are wanted.
func Match(remote, local *layout.Layout) *Plan {
	m := matcher{
		Plan:   &Plan{Remote: remote, Local: local, Pieces: make([][]*Piece, len(remote.Fields))},
		byPath: map[string]*leaf{}, structs: map[string]bool{},
	}
	for i, f := range local.Fields {
		m.addLeaves(f.Name, f.Node, Piece{Field: i, Whole: true})
	}
	for i, f := range remote.Fields {
		first := len(m.all)
		m.addPieces(f.Name, f.Node)
		m.Pieces[i] = slices.Clip(m.all[first:])
		for _, piece := range m.Pieces[i] {
			m.compareFields(i, piece)
		}
	}
	for _, l := range m.leaves {
		if !l.matched {
			m.note(Difference{Path: l.path, Local: l.node.Outline()})
		}
	}
	return m.Plan
}

func (m *matcher) note(d Difference) { m.Differences = append(m.Differences, d) }

func (m *matcher) addLeaves(path string, n *layout.Node, at Piece) {
	switch {
	case n.MinBits == 0: // it holds nothing
	case n.Kind == layout.KindStruct:
		for _, inner := range n.Members {
			m.addLeaves(path+"."+inner.Name, inner.Node, Piece{Field: at.Field, Offset: at.Offset + inner.Offset})
		}
	default:
		l := &leaf{Piece: at, path: path, node: n}
		m.leaves, m.byPath[path] = append(m.leaves, l), l
		for end, c := range path {
			if c == '.' {
				m.structs[path[:end]] = true
			}
		}
	}
}

func (m *matcher) addPieces(path string, n *layout.Node) {
	if n.MinBits == 0 {
		return
	}
	if n.Kind == layout.KindStruct && m.structs[path] {
		for _, inner := range n.Members {
			m.addPieces(path+"."+inner.Name, inner.Node)
		}
		return
	}
	piece := &Piece{Value: &Value{Remote: n}}
	m.all = append(m.all, piece)
	switch l := m.leafAround(path); {
	case m.structs[path]:
		m.note(Difference{path, n.Outline(), "struct", otherKind})
	case l == nil:
		m.note(Difference{Path: path, Remote: n.Outline()})
	case l.path != path && l.matched:
	case l.path != path:
		l.matched = true
		m.note(Difference{l.path, "struct", l.node.Outline(), otherKind})
	case l.matched:
		m.note(Difference{path, n.Outline(), l.node.Outline(), "it is described twice"})
	default:
		l.matched = true
		*piece = l.Piece
		piece.Value = m.value(path, n, l.node)
	}
}

// leafAround returns the leaf that has a path, or the start of it, or else nil.
func (m *matcher) leafAround(path string) *leaf {
	for end, c := range path {
		if c == '.' && !m.structs[path[:end]] {
			return m.byPath[path[:end]]
		}
	}
	return m.byPath[path]
}

// compareFields notes what differs in how a piece of a remote field is sent.
func (m *matcher) compareFields(field int, p *Piece) {
	if p.Skipped() {
		return
	}
	remote, local := &m.Remote.Fields[field], &m.Local.Fields[p.Field]
	d := Difference{Path: p.Path, Remote: manner(m.Remote, field), Local: manner(m.Local, p.Field)}
	switch handled := m.Local.IsHandled(p.Field); {
	case remote.Form == layout.FormChain && local.Form != layout.FormChain:
		d.Refusal = "deltas need a codec that reads them; rename the field"
	case handled && !m.Remote.IsHandled(field):
		d.Refusal = "it would not hold the number of a command; rename the field"
	case handled && p.Remote.Scalar.Span != p.Local.Scalar.Span:
		d.Remote, d.Local = p.Remote.Outline(), p.Local.Outline()
		d.Refusal = "the number of the last command would wrap in another place; keep the field's type"
	}
	if d.Remote != d.Local || d.Refusal != "" {
		m.note(d)
	}
}

// manner says to whom and how a field is sent.
func manner(l *layout.Layout, field int) string {
	f, words := &l.Fields[field], []string{"sent"}
	switch f.Form {
	case layout.FormCollection:
		words = append(words, "by element")
	case layout.FormChain:
		words = append(words, "as deltas")
	}
	if l.IsHandled(field) {
		words = append(words, "as the handled command")
	}
	if f.Condition == (layout.Condition{}) {
		return strings.Join(words, " ") + " to everyone"
	}
	return strings.Join(words, " ") + " with " + f.Condition.String()
}

const otherKind = "neither converts to the other; give the field a new name"

// family returns the same kind for all whose values can stand for each other.
func family(n *layout.Node) layout.Kind {
	switch n.Kind {
	case layout.KindFloat, layout.KindStepped, layout.KindAngle:
		return layout.KindInt
	case layout.KindPosition:
		return layout.KindVector
	case layout.KindName:
		return layout.KindString
	case layout.KindList:
		return layout.KindMap
	}
	return n.Kind
}

func (m *matcher) value(path string, remote, local *layout.Node) *Value {
	d := Difference{Path: path, Remote: remote.Outline(), Local: local.Outline()}
	if family(remote) != family(local) || remote.Kind == layout.KindCustom && remote.Codec.Name != local.Codec.Name {
		d.Refusal = otherKind
		m.note(d)
		return &Value{Remote: remote}
	}
	if d.Remote != d.Local {
		m.note(d)
	}
	v := &Value{Path: path, Remote: remote, Local: local}
	switch family(remote) {
	case layout.KindVector, layout.KindQuat:
		v.axes = MatchAxes(remote, local)
	case layout.KindStruct:
		m.matchMembers(v)
	case layout.KindMap:
		v.Key, v.Elem = m.value(path, remote.Key, local.Key), m.value(path, remote.Elem, local.Elem)
	case layout.KindArray, layout.KindSlice, layout.KindOptional:
		v.Elem = m.value(path, remote.Elem, local.Elem)
	}
	return v
}

func (m *matcher) matchMembers(v *Value) {
	unmatched := map[string]layout.Member{}
	for _, local := range v.Local.Members {
		unmatched[local.Name] = local
	}
	for _, remote := range v.Remote.Members {
		path := v.Path + "." + remote.Name
		local, ok := unmatched[remote.Name]
		if !ok || local.MinBits == 0 {
			m.note(Difference{Path: path, Remote: remote.Outline()})
			v.members = append(v.members, member{Value: &Value{Remote: remote.Node}})
			continue
		}
		delete(unmatched, remote.Name)
		v.members = append(v.members, member{m.value(path, remote.Node, local.Node), local.Offset})
	}
	for _, local := range v.Local.Members {
		if _, ok := unmatched[local.Name]; ok && local.MinBits > 0 {
			m.note(Difference{Path: v.Path + "." + local.Name, Local: local.Outline()})
		}
	}
}

// MatchAxes returns the local axis for each remote one, or -1.
// It goes by name if one side has all the names of the other, and otherwise by order.
func MatchAxes(remote, local *layout.Node) []int {
	byName, byOrder, found := make([]int, remote.Length), make([]int, remote.Length), 0
	for i := range remote.Length {
		byName[i], byOrder[i] = -1, i
		if i >= local.Length {
			byOrder[i] = -1
		}
		if len(remote.Axes) > 0 {
			byName[i] = slices.Index(local.Axes, remote.Axes[i])
		}
		if byName[i] >= 0 {
			found++
		}
	}
	if found == min(remote.Length, local.Length) {
		return byName
	}
	return byOrder
}
