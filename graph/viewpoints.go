package graph

// AppendViewpoints is [Graph.Viewpoints] with no allocation. The function given
// to Step may call it for its plan's connection.
func (g *Graph) AppendViewpoints(dst []Viewpoint, on Conn) []Viewpoint {
	if c := g.conn(on); c != nil {
		return append(dst, c.viewpoints...)
	}
	return dst
}
