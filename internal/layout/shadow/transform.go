package shadow

import "github.com/repgraph/repgraph/internal/transform"

// Transform returns a row's position and facing as clients will see them.
func (t *Table) Transform(row Row) transform.Transform {
	committed := transform.Identity()
	x, y, z := t.Position(row)
	committed.Position = t.layout.InSpace(x, y, z, t.height)
	if f := t.layout.Facing(); f != nil {
		committed.Rotation = t.layout.RotationOf(t.data(row).code(t.motionSlots[f.Motion]), t.height)
	}
	return committed
}
