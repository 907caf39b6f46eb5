package send

// A ring is a queue whose items keep their positions, which count up and wrap.
type ring[T any] struct {
	items      []T // a power of two of them
	head, tail uint32
}

func (r *ring[T]) at(position uint32) *T { return &r.items[position&uint32(len(r.items)-1)] }

func (r *ring[T]) empty() bool { return r.head == r.tail }

// reserve makes room for n more items.
func (r *ring[T]) reserve(n int) {
	if int(r.tail-r.head)+n > len(r.items) {
		r.grow(n)
	}
}

func (r *ring[T]) grow(n int) {
	old, size := *r, max(len(r.items), 8)
	for size < int(r.tail-r.head)+n {
		size *= 2
	}
	r.items = make([]T, size)
	for at := r.head; at != r.tail; at++ {
		*r.at(at) = *old.at(at)
	}
}

func (r *ring[T]) push(item T) {
	r.reserve(1)
	*r.at(r.tail) = item
	r.tail++
}
