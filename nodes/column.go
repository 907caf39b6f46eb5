package nodes

import "github.com/repgraph/repgraph/graph"

// A column holds a value for each actor, by index. Its owner zeroes the value
// when the actor goes, and checks that handles from outside are alive.
type column[T any] []T

func (c column[T]) get(a graph.Actor) (value T) {
	if int(a.Index) < len(c) {
		return c[a.Index]
	}
	return value
}

func (c *column[T]) set(a graph.Actor, value T) {
	if missing := int(a.Index) + 1 - len(*c); missing > 0 {
		*c = append(*c, make([]T, missing)...)
	}
	(*c)[a.Index] = value
}
