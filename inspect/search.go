package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/graph"
)

const (
	// searchPerVisit is about how many objects are read in one visit.
	searchPerVisit = 1 << 15
	maxSearchWords = 8
	// maxPlayersFound is how many connections a search lists besides its actors.
	maxPlayersFound = 3
)

// An actorRow is an actor or a subobject as it is listed.
type actorRow struct {
	ID    string `json:"id"`
	Class string `json:"class"`
	Note  string `json:"note"`
}

type searchView struct {
	page
	// HasExact says that the whole text is the first row's ID, name or key.
	HasExact    bool            `json:"hasExact"`
	Connections []connectionRow `json:"connections"`
	Rows        []actorRow      `json:"rows"`
}

func (w *world) actorRow(l label) actorRow {
	var notes []string
	if l.Name != "" {
		notes = append(notes, placedName(l))
	}
	if l.Key != nil {
		notes = append(notes, fmt.Sprintf("key %.*s", maxValueText, formatKey(l.Key)))
	}
	if w.parentOf(l) != 0 {
		notes = append(notes, "part of "+w.actorLink(l.Actor).Text)
	} else if owner := w.graph.Owner(l.Actor); owner != (graph.Conn{}) {
		notes = append(notes, "owned by "+w.connLink(owner).Text)
	}
	if len(notes) == 0 && w.directory.hasPosition(l.Class) {
		x, y := w.graph.Up().Ground(w.graph.Position(l.Actor))
		notes = append(notes, fmt.Sprintf("at %.0f, %.0f", x, y))
	}
	return actorRow{w.directory.idOf(l), l.Class, strings.Join(notes, " · ")}
}

// A search keeps the objects whose class, placed name, level or key has each of its words.
type search struct {
	text  string // in lower case, as are the words
	words []string
	// keep is how many are worth keeping, which is up to the end of the page that is wanted.
	keep        int
	exact, rest []label // those whose name or key is the whole text come first
	total       int

	lastClass, lastLower string
}

func newSearch(text string, keep int) *search {
	words := strings.Fields(strings.ToLower(text))
	return &search{text: strings.Join(words, " "), words: words[:min(len(words), maxSearchWords)], keep: keep}
}

func (s *search) consider(l label) {
	if l.Class != s.lastClass {
		s.lastClass, s.lastLower = l.Class, strings.ToLower(l.Class)
	}
	name, level, key := strings.ToLower(l.Name), strings.ToLower(l.Level), ""
	if l.Key != nil {
		key = strings.ToLower(formatKey(l.Key))
	}
	for _, word := range s.words {
		if !strings.Contains(s.lastLower, word) && !strings.Contains(name, word) && !strings.Contains(level, word) && !strings.Contains(key, word) {
			return
		}
	}
	s.add(l, name == s.text || key == s.text)
}

func (s *search) add(l label, exact bool) {
	list := &s.rest
	if exact {
		list = &s.exact
	}
	s.total++
	if len(*list) < s.keep {
		*list = append(*list, l)
	}
}

// searchOf finds actors and subobjects. Its visits only copy labels, which are matched outside them.
func searchOf(ctx context.Context, w *world, q *query) (any, error) {
	view := &searchView{page: q.page()}
	if q.err != nil {
		return nil, q.err
	}
	text := strings.TrimSpace(q.values.Get("find"))
	s := newSearch(text, view.From+pageLength)
	if len(s.words) == 0 {
		return view, nil
	}
	var byID label
	labels := make([]label, 0, searchPerVisit)
	for next, more := uint32(0), true; more; {
		err := w.visitGraph(ctx, func(*graph.Graph) error {
			if next == 0 {
				byID = w.findByID(text)
			}
			labels, next, more = w.readLabels(labels[:0], next)
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, l := range labels {
			if l.Actor != byID.Actor || l.ID != byID.ID {
				s.consider(l)
			}
		}
	}
	found := slices.Concat(s.exact, s.rest)
	if byID.Class != "" {
		found, s.total = slices.Insert(found, 0, byID), s.total+1
	}
	found = cut(&view.page, found)
	view.Total, view.HasExact = s.total, byID.Class != "" || len(s.exact) > 0
	return view, w.visitGraph(ctx, func(*graph.Graph) error {
		view.list(w, found, s.text)
		return nil
	})
}

// findByID takes an ID, alone or as the page and the logs write it: "Chest 1024" or "actor 1024".
func (w *world) findByID(text string) label {
	if l, ok := w.directory.find(text); ok {
		return l
	}
	space := strings.LastIndexByte(text, ' ')
	if l, ok := w.directory.find(text[space+1:]); ok {
		if noun := strings.TrimSpace(text[:space+1]); strings.EqualFold(noun, l.Class) || strings.EqualFold(noun, "actor") {
			return l
		}
	}
	return label{}
}

// readLabels adds those of the next actors, and says where to go on from.
func (w *world) readLabels(labels []label, from uint32) (_ []label, next uint32, more bool) {
	for a := range w.graph.ActorsFrom(from) {
		if len(labels) >= searchPerVisit {
			return labels, a.Index, true
		}
		labels = w.directory.appendLabels(labels, a)
	}
	return labels, 0, false
}

func (v *searchView) list(w *world, found []label, text string) {
	for _, l := range found {
		if w.graph.Alive(l.Actor) { // it was found in an earlier visit
			v.Rows = append(v.Rows, w.actorRow(l))
		}
	}
	for c := range w.graph.Conns() {
		identity := strings.ToLower(w.directory.player(c).identity)
		switch {
		case v.From > 0 || !strings.Contains(identity, text):
		case identity == text:
			v.Connections = slices.Insert(v.Connections, 0, w.connectionRow(c))
		case len(v.Connections) < maxPlayersFound:
			v.Connections = append(v.Connections, w.connectionRow(c))
		}
	}
	v.Connections = v.Connections[:min(len(v.Connections), maxPlayersFound)]
}
