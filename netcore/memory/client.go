package memory

import (
	"time"

	"github.com/repgraph/repgraph/netcore"
)

// A Client is the [netcore.Transport] of one client of a [Network].
type Client struct {
	end     end
	scratch []byte
}

// SetConditions changes what happens to packets sent from now on, in both
// directions. Any goroutine may call it.
func (c *Client) SetConditions(conditions netcore.Conditions) error {
	if err := conditions.Validate(); err != nil {
		return err
	}
	c.end.in.setConditions(conditions)
	c.end.out.setConditions(conditions)
	return nil
}

// Cut stops the link carrying anything more, even the news of its end, as a network that
// is out of reach does. Neither side is told. What is on its way still arrives.
func (c *Client) Cut() {
	c.end.in.cut()
	c.end.out.cut()
}

// Break is [Client.Cut], but both sides hear that the link is [netcore.Broken], as
// they do when a socket is reset.
func (c *Client) Break() {
	why := netcore.Reason{Code: netcore.Broken, Text: "the link was broken"}
	c.end.in.close(c.end.now, why)
	c.end.out.close(c.end.now, why)
	c.Cut()
}

// Poll implements [netcore.Transport].
func (c *Client) Poll(now time.Time, h netcore.Handler) {
	c.scratch = c.end.poll(now, h, c.scratch)
}

// Flush implements [netcore.Transport]. Packets leave as they are sent, so it does nothing.
func (c *Client) Flush() {}

// Close ends the link with [netcore.Left].
func (c *Client) Close() error {
	c.end.Close(netcore.Reason{Code: netcore.Left})
	return nil
}
