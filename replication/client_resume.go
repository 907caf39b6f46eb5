package replication

// Away reports whether the client's link has dropped, and the server's [ServerConfig.Grace] has
// not run out. It is still [Client.Connected] and keeps its replicas, and its reliable commands
// wait. It resumes on the next link that its transport yields.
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
