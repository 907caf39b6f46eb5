// Package spatial is repgraph's geometry: vectors and boxes, the arithmetic of
// an unbounded grid, an R-tree, and the kernel that tests 64 distances at once.
package spatial
