// Package spatial is repgraph's geometry: vectors and boxes, the arithmetic of
// an unbounded grid, and an R-tree.
package spatial
