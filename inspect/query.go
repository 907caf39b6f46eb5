package inspect

import (
	"fmt"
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

// handle reads what idOf writes. A parameter that is left out is the zero handle.
func (q *query) handle(key string) (index, generation uint32) {
	text := q.values.Get(key)
	if text == "" {
		return 0, 0
	}
	left, right, _ := strings.Cut(text, ".")
	i, errIndex := strconv.ParseUint(left, 10, 32)
	g, errGeneration := strconv.ParseUint(right, 10, 32)
	if errIndex != nil || errGeneration != nil {
		q.fail(key, "an index and a generation, such as 12.1")
	}
	return uint32(i), uint32(g)
}

func (q *query) actor() (a graph.Actor) {
	a.Index, a.Generation = q.handle("actor")
	return a
}

func (q *query) conn() (c graph.Conn) {
	c.Index, c.Generation = q.handle("connection")
	return c
}

// idOf is a handle as the page knows it, or "" for none.
func idOf[H graph.Actor | graph.Conn](handle H) string {
	if a := graph.Actor(handle); a != (graph.Actor{}) {
		return fmt.Sprintf("%d.%d", a.Index, a.Generation)
	}
	return ""
}
