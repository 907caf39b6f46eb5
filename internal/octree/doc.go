// Package octree finds the points within a distance of another. It needs no bounds and no
// cell size, and most short moves cost one comparison.
package octree
