package replication

// Away reports whether the client's link has dropped, and the server's [ServerConfig.Grace] has
// not run out. It is still [Client.Connected] and keeps its replicas, and its reliable commands
// wait. It resumes on the next link that its transport yields. Behind gateways that needs no
// Grace, and the link may be to another gateway.
func (c *Client) Away() bool { return c.core.Away() }

// OnAway has f called, with the reason, when the link has dropped and the connection
// can be resumed. Either OnBack or OnDisconnect follows.
func (c *Client) OnAway(f func(error)) {
	hooks := c.core.Hooks()
	hooks.Away = append(hooks.Away, f)
}

// OnBack has f called when the connection has been resumed, before what it has missed is applied.
func (c *Client) OnBack(f func()) {
	hooks := c.core.Hooks()
	hooks.Back = append(hooks.Back, f)
}

// OnRollback has f called when one of a cluster's game servers has died, and its part of the world goes
// on from a checkpoint. The client stays connected, but some actors go back to earlier states.
func (c *Client) OnRollback(f func()) {
	hooks := c.core.Hooks()
	hooks.Rollback = append(hooks.Rollback, f)
}
