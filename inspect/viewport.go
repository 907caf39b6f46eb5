package inspect

import (
	"github.com/repgraph/repgraph/spatial"
)

// A viewport is the ground that the page shows. Positions are sent as offsets
// from its centre, which float32 holds well even in a very wide world.
type viewport struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Scale  float64 `json:"scale"` // world units in a pixel
	Width  float64 `json:"width"` // in pixels
	Height float64 `json:"height"`
}

func (q *query) viewport() viewport {
	const far, maxPixels = 4 * spatial.MaxCoordinate, 16384
	return viewport{
		q.number("x", -far, far), q.number("y", -far, far), q.number("scale", 1e-6, far),
		q.number("width", 1, maxPixels), q.number("height", 1, maxPixels),
	}
}

func (v viewport) offset(x, y float64) (dx, dy float32) { return float32(x - v.X), float32(y - v.Y) }

func (v viewport) area() rectangle {
	w, h := v.Width*v.Scale/2, v.Height*v.Scale/2
	return rectangle{v.X - w, v.Y - h, v.X + w, v.Y + h}
}

// A rectangle is a piece of the ground.
type rectangle struct {
	MinX float64 `json:"minX"`
	MinY float64 `json:"minY"`
	MaxX float64 `json:"maxX"`
	MaxY float64 `json:"maxY"`
}

func groundOf(box spatial.Box, up spatial.Up) (r rectangle) {
	r.MinX, r.MinY = up.Ground(box.Min)
	r.MaxX, r.MaxY = up.Ground(box.Max)
	return r
}

func (r *rectangle) contains(x, y float64) bool {
	return x >= r.MinX && x <= r.MaxX && y >= r.MinY && y <= r.MaxY
}

func (r *rectangle) meets(o rectangle) bool {
	return o.MaxX >= r.MinX && o.MinX <= r.MaxX && o.MaxY >= r.MinY && o.MinY <= r.MaxY
}

// including returns the rectangle grown to hold a point. Nil holds nothing.
func (r *rectangle) including(x, y float64) *rectangle {
	if r == nil {
		return &rectangle{x, y, x, y}
	}
	if !r.contains(x, y) {
		*r = rectangle{min(r.MinX, x), min(r.MinY, y), max(r.MaxX, x), max(r.MaxY, y)}
	}
	return r
}
