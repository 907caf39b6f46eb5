package flow

// A queue is first in, first out. It reuses its storage, unless that is large.
type queue[T any] struct {
	store []T
	head  int
}

// items returns the contents, oldest first, valid until the next push or pop.
func (q *queue[T]) items() []T { return q.store[q.head:] }

func (q *queue[T]) len() int { return len(q.store) - q.head }

func (q *queue[T]) first() T { return q.store[q.head] }

func (q *queue[T]) push(v T) {
	if len(q.store) == cap(q.store) && q.head > q.len() {
		n := copy(q.store, q.items())
		clear(q.store[n:])
		q.store, q.head = q.store[:n], 0
	}
	q.store = append(q.store, v)
}

func (q *queue[T]) pop() T {
	var zero T
	v := q.first()
	q.store[q.head] = zero
	q.head++
	if q.len() == 0 {
		q.store, q.head = q.store[:0], 0
		if cap(q.store) > 256 {
			q.store = nil
		}
	}
	return v
}

// remove takes out items()[i].
func (q *queue[T]) remove(i int) {
	items := q.items()
	copy(items[1:], items[:i])
	q.pop()
}
