package capture

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/netcore"
)

// Patience is the time-out of both ends of a link that is played again. The capture says when players leave.
const Patience = 24 * time.Hour

// A Client stands in for a player's, behind a link like the one that it had. It acks and reads nothing, which is
// all that bears on what a server sends. It is that server's [netcore.Link].
type Client struct {
	// Link is how the link now is.
	Link Link
	// Spoke has its next packet be one that the server must ack.
	Spoke bool

	conn     flow.Conn
	dice     *rand.Rand
	sent     []byte // in the last frame, end to end
	sizes    []int
	inFlight []packet // in order of arrival
	out      []byte
}

type packet struct {
	sentAt float64 // its frame, plus a random part of one, which rounds its delay up or down
	data   []byte
}

// NewClient returns one whose losses depend only on its player.
func NewClient(player Player, now time.Duration) *Client {
	c := &Client{dice: rand.New(rand.NewPCG(uint64(player), 0))}
	c.conn.Init(&flow.Config{Timeout: Patience, MaxFragmentedIn: flow.DefaultMaxFragmented}, now)
	return c
}

// Send implements [netcore.Link]. It does little, as it is timed with the server.
func (c *Client) Send(data []byte) {
	c.sent, c.sizes = append(c.sent, data...), append(c.sizes, len(data))
}

// Close implements [netcore.Link].
func (*Client) Close(netcore.Reason) {}

func (c *Client) loses() bool { return c.dice.Float32() < c.Link.Loss }

// Answer returns the packet that reaches the server as a frame begins, or nil. The whole round trip
// is spent on the way to the client.
func (c *Client) Answer(frame uint64, tickRate int, now time.Duration) []byte {
	c.launch(frame - 1)
	// A round trip is a mean of whole frames, rounded down to the millisecond.
	const longest = 10_000
	delay := (float64(min(c.Link.RTT, longest)) + 0.5) * float64(tickRate) / 1000
	if c.Link.Unanswered {
		delay = longest * float64(tickRate) / 1000
	}
	for ; len(c.inFlight) > 0 && c.inFlight[0].sentAt+delay < float64(frame+1); c.inFlight = c.inFlight[1:] {
		if opened, err := c.conn.Open(c.inFlight[0].data); err == nil {
			_ = c.conn.Accept(&opened, now) // the server is our own
		}
	}
	for more := true; more; {
		_, more = c.conn.Next()
	}
	for more := true; more; {
		_, more = c.conn.NextFragmented()
	}
	_ = c.conn.Tick(now) // it never times out
	c.conn.Release(c.conn.Settled())
	spoke := c.Spoke
	if c.Spoke = false; !spoke && !c.conn.Due(now) {
		return nil
	}
	c.out = c.conn.Start(c.out[:0])
	if spoke {
		c.out = append(c.out, 0)
	}
	c.out, _ = c.conn.Finish(c.out, 0, now)
	if !spoke && c.loses() { // the capture has only those that arrived
		return nil
	}
	return c.out
}

// launch puts a frame's packets on their way.
func (c *Client) launch(frame uint64) {
	sentAt, rest := float64(frame)+c.dice.Float64(), slices.Clone(c.sent)
	for _, size := range c.sizes {
		if !c.loses() {
			c.inFlight = append(c.inFlight, packet{sentAt, rest[:size]})
		}
		rest = rest[size:]
	}
	c.sent, c.sizes = c.sent[:0], c.sizes[:0]
}
