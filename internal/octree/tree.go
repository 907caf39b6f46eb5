package octree

import (
	"math"
	"math/bits"
	"slices"

	"github.com/repgraph/repgraph/spatial"
)

const (
	// A leaf splits when it has more than leafSize points, and a branch that is down to half
	// of that becomes a leaf again.
	leafSize = 32
	// cellsPerUnit sets the side of the smallest cube, which never splits.
	cellsPerUnit = 256
	// originCell has every other bit set, so the origin is well inside a cube of each size.
	// Games crowd around zero, above all in height, and a border there would be crossed often.
	originCell = 0x555555555555
)

// A cell is a smallest cube, by its number along each axis.
type cell struct{ x, y, z uint64 }

func cellAt(p spatial.Vec3) cell { return cell{line(p.X), line(p.Y), line(p.Z)} }

func line(v float64) uint64 {
	v = min(max(v, -spatial.MaxCoordinate), spatial.MaxCoordinate)
	return uint64(int64(math.Floor(v*cellsPerUnit)) + originCell)
}

// A Tree holds points under small numbers. The zero Tree is empty.
type Tree struct {
	root *node
}

// A Spot is where a tree keeps one point. The zero Spot is in no tree.
type Spot struct {
	leaf *node
	slot int32
}

// Spots has the [Spot] of each number. Trees that never hold the same number can share one.
type Spots []Spot

type point struct {
	at     spatial.Vec3
	number uint32
}

// A node is the cube of all cells that differ from its own only in the lowest bits.
type node struct {
	cell     cell
	bits     int
	len      int // of the points within it
	parent   *node
	children *[8]*node // nil in a leaf; a child is nil if it would be empty
	points   []point   // a leaf's
}

// bitsToCover returns how many bits the node would need in order to contain a cell.
func (n *node) bitsToCover(c cell) int {
	return bits.Len64((n.cell.x ^ c.x) | (n.cell.y ^ c.y) | (n.cell.z ^ c.z))
}

func (n *node) contains(c cell) bool { return n.bitsToCover(c) <= n.bits }

func (n *node) octantOf(c cell) int {
	bit := n.bits - 1
	return int(c.x>>bit&1 | c.y>>bit&1<<1 | c.z>>bit&1<<2)
}

// IsEmpty reports whether the tree has no point.
func (t *Tree) IsEmpty() bool { return t.root == nil }

// Add adds a valid position under a number that the spots do not have.
func (t *Tree) Add(spots *Spots, number uint32, at spatial.Vec3) {
	if missing := int(number) + 1 - len(*spots); missing > 0 {
		*spots = append(*spots, make(Spots, missing)...)
	}
	c := cellAt(at)
	t.cover(c)
	t.root.add(*spots, point{at, number}, c)
}

// cover grows the tree until it contains a cell.
func (t *Tree) cover(c cell) {
	if t.root == nil {
		t.root = &node{cell: c}
	}
	for old := t.root; !old.contains(c); old = t.root {
		if old.children == nil {
			old.bits = old.bitsToCover(c)
			return
		}
		t.root = &node{cell: old.cell, bits: old.bits + 1, len: old.len, children: new([8]*node)}
		t.root.children[t.root.octantOf(old.cell)], old.parent = old, t.root
	}
}

func (n *node) add(spots Spots, p point, c cell) {
	for n.children != nil {
		n.len++
		child := &n.children[n.octantOf(c)]
		if *child == nil {
			*child = &node{cell: c, bits: n.bits - 1, parent: n}
		}
		n = *child
	}
	n.len++
	n.keep(spots, p)
	if n.len > leafSize && n.bits > 0 {
		n.split(spots)
	}
}

func (n *node) keep(spots Spots, p point) {
	spots[p.number] = Spot{n, int32(len(n.points))}
	n.points = append(n.points, p)
}

func (n *node) split(spots Spots) {
	points := n.points
	n.points, n.len, n.children = nil, 0, new([8]*node)
	for _, p := range points {
		n.add(spots, p, cellAt(p.at))
	}
}

// Move gives one of the tree's numbers another valid position.
func (t *Tree) Move(spots *Spots, number uint32, to spatial.Vec3) {
	if spot := (*spots)[number]; spot.leaf.contains(cellAt(to)) {
		spot.leaf.points[spot.slot].at = to
		return
	}
	t.Remove(*spots, number)
	t.Add(spots, number, to)
}

// Remove takes out one of the tree's numbers.
func (t *Tree) Remove(spots Spots, number uint32) {
	leaf, slot := spots[number].leaf, spots[number].slot
	last := leaf.points[len(leaf.points)-1]
	leaf.points[slot], spots[last.number].slot = last, slot
	leaf.points, spots[number] = leaf.points[:len(leaf.points)-1], Spot{}

	var sparse *node // the largest branch that should be a leaf
	for n := leaf; n != nil; n = n.parent {
		n.len--
		if n.children != nil && n.len <= leafSize/2 {
			sparse = n
		}
	}
	switch {
	case t.root.len == 0:
		t.root = nil
	case sparse != nil:
		sparse.absorb(spots, sparse.children)
		sparse.children = nil
	case leaf.len == 0:
		leaf.parent.children[leaf.parent.octantOf(leaf.cell)] = nil
	}
}

// absorb takes all the points of some nodes that are within n.
func (n *node) absorb(spots Spots, nodes *[8]*node) {
	for _, child := range nodes {
		switch {
		case child == nil:
		case child.children != nil:
			n.absorb(spots, child.children)
		default:
			n.points = slices.Grow(n.points, child.len)
			for _, p := range child.points {
				n.keep(spots, p)
			}
		}
	}
}

// Search calls found with each number that is at most radius from a valid position, and the
// square of its distance. The radius may be infinite. found must not change the tree.
func (t *Tree) Search(centre spatial.Vec3, radius float64, found func(number uint32, distanceSq float64)) {
	if t.root == nil {
		return
	}
	reach := radius + 1.0/cellsPerUnit // a little over, for rounding
	corner := spatial.Vec3{X: reach, Y: reach, Z: reach}
	s := search{centre, radius * radius, cellAt(centre.Sub(corner)), cellAt(centre.Add(corner))}
	s.visit(t.root, found)
}

type search struct {
	centre    spatial.Vec3
	radiusSq  float64
	low, high cell // the corners of a box around the sphere
}

func (s *search) touches(n *node) bool {
	c, within := n.cell, uint64(1)<<n.bits-1
	return c.x|within >= s.low.x && c.x&^within <= s.high.x &&
		c.y|within >= s.low.y && c.y&^within <= s.high.y &&
		c.z|within >= s.low.z && c.z&^within <= s.high.z
}

func (s *search) visit(n *node, found func(uint32, float64)) {
	if n.children != nil {
		for _, child := range n.children {
			if child != nil && s.touches(child) {
				s.visit(child, found)
			}
		}
		return
	}
	for i := range n.points {
		p := &n.points[i]
		if d := p.at.Sub(s.centre); d.Dot(d) <= s.radiusSq {
			found(p.number, d.Dot(d))
		}
	}
}
