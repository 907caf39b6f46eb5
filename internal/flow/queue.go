package flow

import (
	"reflect"
	"slices"
)

// keptBytes is the most storage that an empty queue keeps.
const keptBytes = 8 << 10

// A queue is first in, first out. It reuses its storage, unless that is large.
type queue[T any] struct {
	store []T
	head  int
}

// items returns the contents, oldest first, valid until the next push or pop.
func (q *queue[T]) items() []T { return q.store[q.head:] }

func (q *queue[T]) len() int { return len(q.store) - q.head }

func (q *queue[T]) first() T { return q.store[q.head] }

func (q *queue[T]) push(v T) { q.extend(1)[0] = v }

// extend adds n items, and returns them to be filled in.
func (q *queue[T]) extend(n int) []T {
	if len(q.store)+n > cap(q.store) && q.head > q.len() {
		kept := copy(q.store, q.items())
		clear(q.store[kept:])
		q.store, q.head = q.store[:kept], 0
	}
	end := len(q.store)
	q.store = slices.Grow(q.store, n)[:end+n]
	return q.store[end:]
}

func (q *queue[T]) pop() T {
	v := q.first()
	q.discard(1)
	return v
}

// discard drops the oldest n items.
func (q *queue[T]) discard(n int) {
	clear(q.items()[:n])
	q.head += n
	if q.len() > 0 {
		return
	}
	q.store, q.head = q.store[:0], 0
	if cap(q.store)*int(reflect.TypeFor[T]().Size()) > keptBytes {
		q.store = nil
	}
}

// remove takes out items()[i].
func (q *queue[T]) remove(i int) {
	items := q.items()
	copy(items[1:], items[:i])
	q.pop()
}
