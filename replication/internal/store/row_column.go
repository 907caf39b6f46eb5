package store

import "github.com/repgraph/repgraph/internal/layout/shadow"

// A rowColumn has a value for each of a class's objects, by its row. It keeps out of
// [Object] what a frame seldom reads, and takes room only near the rows that are set.
type rowColumn[T comparable] struct{ pages []*[rowsPerPage]T }

const rowsPerPage = 64

func (c *rowColumn[T]) get(row shadow.Row) (value T) {
	if page := int(row / rowsPerPage); page < len(c.pages) && c.pages[page] != nil {
		value = c.pages[page][row%rowsPerPage]
	}
	return value
}

func (c *rowColumn[T]) set(row shadow.Row, value T) {
	page := int(row / rowsPerPage)
	for page >= len(c.pages) {
		c.pages = append(c.pages, nil)
	}
	if c.pages[page] == nil {
		c.pages[page] = new([rowsPerPage]T)
	}
	c.pages[page][row%rowsPerPage] = value
}

// fit lets go of the pages that hold only zeros.
func (c *rowColumn[T]) fit() {
	for i, page := range c.pages {
		if page != nil && *page == [rowsPerPage]T{} {
			c.pages[i] = nil
		}
	}
}
