package replication

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
)

// An Explanation says why an actor is or is not relevant to a connection.
type Explanation struct {
	graph.Explanation
	text string
}

// String gives the explanation in a few sentences, which name actors by their IDs.
func (e Explanation) String() string { return e.text }

// Explain says why the actor is or is not relevant to a connection. It describes
// the last frame, and needs a server that has a [Server.Graph].
func (h AnyActor) Explain(to *Conn) (Explanation, error) {
	var e Explanation
	err := h.drive("Explain", func(_ *driver, a graph.Actor) (err error) {
		s := h.server()
		if s.Graph() == nil {
			return unsupported("graph")
		}
		if err := s.checkConn(to); err != nil {
			return err
		}
		e.Explanation, err = s.Graph().Explain(a, to.InGraph())
		if err == nil {
			e.text = e.Account(s.nameOf, s.connNameOf).String()
		}
		return err
	})
	return e, err
}

func (s *Server) nameOf(a graph.Actor) string {
	if h, ok := s.ActorOf(a); ok {
		return fmt.Sprint("actor ", h.ID())
	}
	return "a destroyed actor"
}

func (s *Server) connNameOf(handle graph.Conn) string {
	if c := s.connOrAbsentee(handle); c != nil {
		return c.name()
	}
	return "a connection that has gone"
}
