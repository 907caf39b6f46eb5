package replication

import "github.com/repgraph/repgraph/internal/introspect"

// Tools is for repgraph's own load test, and like [Server.Tools] is no part of the API.
func (c *Client) Tools(introspect.Key) introspect.Client { return c.core }
