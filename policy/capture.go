package policy

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
)

// This file is for capturing a match, and for playing it again without the game's code. It is
// no part of the API.

// WatchAnswers is for repgraph's own captures. It has f told what each predicate says. Nil stops that.
func (b *Binding) WatchAnswers(f facts.Answers) { b.answers = f }

// WithOracle is for repgraph's own captures. It lets a file name any predicate, and has f answer for it.
func WithOracle(f facts.Oracle) Option {
	return Option{func(r *registry) error {
		r.oracle = f
		return nil
	}}
}

// findPredicate reports whether a file may name one.
func (r *registry) findPredicate(name string) bool {
	if oracle := r.oracle; r.predicates[name] == nil && oracle != nil {
		r.predicates[name] = func(_ *graph.Graph, c graph.Conn, a graph.Actor) bool {
			return oracle(name, facts.Handle(c), facts.Handle(a))
		}
	}
	return r.predicates[name] != nil
}
