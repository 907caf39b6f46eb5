package replication

// RenewView tells the client that its view is incomplete, and then that it is complete again, once it
// has all that is relevant at the end of this frame. See [Client.ViewComplete] for when that happens by
// itself. Call it when you replace the world around a client, or if it waits to hear of a jump of any length.
func (c *Conn) RenewView() error {
	g := c.server.Graph()
	if g == nil {
		return inCall("RenewView", unsupported("graph"))
	}
	return inCall("RenewView", c.errorOf(g.RenewView(c.InGraph())))
}

// ViewComplete is [Client.Complete], except that it turns false again for a while when the whole view
// changes: at a long jump of a viewer, a change of scope or of gateway, [Client.LoadLevel] or
// [Conn.RenewView]. By the time it is true, what was then relevant has arrived, and the pawn has moved.
func (c *Client) ViewComplete() bool { return c.core.ViewComplete() }

// OnViewChange has f called each time that [Client.ViewComplete] changes while the client
// is connected, from the first view on: the moments to put up a loading screen and to take it down.
func (c *Client) OnViewChange(f func(complete bool)) {
	hooks := c.core.Hooks()
	hooks.ViewChange = append(hooks.ViewChange, f)
}
