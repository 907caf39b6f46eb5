package inspect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// A span is a piece of text, which may be a link to an actor or a connection.
type span struct {
	Text       string `json:"text"`
	Actor      string `json:"actor,omitempty"`
	Connection string `json:"connection,omitempty"`
}

// prose is text with links in it.
type prose []span

func plain(format string, args ...any) prose { return prose{{Text: fmt.Sprintf(format, args...)}} }

// A fact is a row of a panel. The page shows whichever it is sent.
type fact struct {
	Term  string `json:"term"`
	Value prose  `json:"value"`
}

func (w *world) link(l label) span {
	id := w.directory.idOf(l)
	return span{Text: l.Class + " " + id, Actor: id}
}

func (w *world) actorLink(a graph.Actor) span {
	if l, ok := w.directory.labelOf(a); ok {
		return w.link(l)
	}
	return span{Text: "an actor that is gone"}
}

// referenceLink is for a server's actor or subobject.
func (w *world) referenceLink(id replication.ID) span {
	if id == 0 {
		return span{Text: "none"}
	}
	if l, ok := w.directory.find(idText(id)); ok {
		return w.link(l)
	}
	if w.isMirror() {
		return span{Text: idText(id) + " (not on this gateway)"}
	}
	return span{Text: idText(id) + " (gone)"}
}

func (w *world) connLink(c graph.Conn) span {
	if !w.graph.Connected(c) {
		return span{Text: "a connection that has gone"}
	}
	if w.isElsewhere(c) {
		return span{Text: w.directory.player(c).name}
	}
	return span{Text: w.directory.player(c).name, Connection: handleText(c)}
}

// maxLinks is how many of a list's links a fact has.
const maxLinks = 8

// linksTo returns links to the first few of some things, and counts the rest.
func linksTo[T any](things []T, link func(T) span) (links prose) {
	for i, thing := range things[:min(len(things), maxLinks)] {
		if i > 0 {
			links = append(links, span{Text: ", "})
		}
		links = append(links, link(thing))
	}
	if len(things) > maxLinks {
		links = append(links, plain(" and %d more", len(things)-maxLinks)...)
	}
	return links
}

// A linker gets links through code that writes plain text. Each stands there as its number between
// two zero bytes, which nothing of the game's can be taken for, since all of that is quoted.
type linker struct{ links []span }

func (l *linker) mark(link span) string {
	l.links = append(l.links, link)
	return fmt.Sprintf("\x00%d\x00", len(l.links)-1)
}

// resolve turns the marks in a text into links. The text may have been cut short in one.
func (l *linker) resolve(text string) (resolved prose) {
	pieces := strings.Split(text, "\x00")
	for i, piece := range pieces {
		number, _ := strconv.Atoi(piece)
		switch isMark := i%2 == 1; {
		case isMark && i == len(pieces)-1:
			resolved = append(resolved, span{Text: "…"})
		case isMark:
			resolved = append(resolved, l.links[number])
		case piece != "":
			resolved = append(resolved, span{Text: piece})
		}
	}
	return resolved
}
