package inspect

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/repgraph/repgraph/graph"
)

// A query reads a request's parameters, and remembers a bad one.
type query struct {
	values url.Values
	err    error
}

func (q *query) fail(key, want string) {
	q.err = refuse(http.StatusBadRequest, "%s is %.40q; use %s", key, q.values.Get(key), want)
}

func (q *query) number(key string, least, most float64) float64 {
	n, err := strconv.ParseFloat(q.values.Get(key), 64)
	if inRange := n >= least && n <= most; err != nil || !inRange {
		q.fail(key, fmt.Sprintf("a number from %g to %g", least, most))
		return least
	}
	return n
}

// page reads from where a list is wanted.
func (q *query) page() page {
	if !q.values.Has("from") {
		return page{}
	}
	return page{From: int(q.number("from", 0, math.MaxInt32))}
}

// handle reads what handleText writes. A parameter that is left out is the zero handle.
func (q *query) handle(key string) graph.Conn {
	handle, ok := parseHandle(q.values.Get(key))
	if !ok && q.values.Get(key) != "" {
		q.fail(key, "an index and a generation, such as 12.1")
	}
	return handle
}

func (q *query) conn() graph.Conn { return q.handle("connection") }

func parseHandle(text string) (graph.Conn, bool) {
	left, right, _ := strings.Cut(text, ".")
	index, errIndex := strconv.ParseUint(left, 10, 32)
	generation, errGeneration := strconv.ParseUint(right, 10, 32)
	if errIndex != nil || errGeneration != nil {
		return graph.Conn{}, false
	}
	return graph.Conn{Index: uint32(index), Generation: uint32(generation)}, true
}

// handleText is a handle as the page knows it, or "" for none.
func handleText[H graph.Actor | graph.Conn](handle H) string {
	if a := graph.Actor(handle); a != (graph.Actor{}) {
		return fmt.Sprintf("%d.%d", a.Index, a.Generation)
	}
	return ""
}

// pageLength is how many rows of a list are sent at once.
const pageLength = 50

// A page says which part of a list an answer has.
type page struct {
	From  int `json:"from"`
	Size  int `json:"size"`
	Total int `json:"total"`
}

// cut returns a page's part of a list. If the list has shrunk past it, that is the last part.
func cut[T any](p *page, all []T) []T {
	p.Size, p.Total = pageLength, len(all)
	if p.From >= len(all) {
		p.From = max(len(all)-1, 0) / pageLength * pageLength
	}
	return all[p.From:min(p.From+pageLength, len(all))]
}
