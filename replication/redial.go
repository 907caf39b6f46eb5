package replication

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

// RedialConfig configures [Client.Redial]. The zero value is a good one.
type RedialConfig struct {
	_ [0]func()

	// Retry returns how long to wait before the next dial, or false to stop. Failures counts the
	// ends and failed dials since the client was last connected, from 1. Nil means [Backoff].
	// While the client is away, a wait is cut short so that the grace period does not pass unused.
	Retry func(why netcore.Reason, failures int) (wait time.Duration, again bool)
	// Inline dials and closes on the game's goroutine. It is for tests on a fake
	// clock, whose dials return at once.
	Inline bool
}

const shortestBackoff = 250 * time.Millisecond

// Backoff waits a random time, whose limit doubles from 0.25 s up to 8 s, unless another
// try could only end in the same way.
func Backoff(why netcore.Reason, failures int) (wait time.Duration, again bool) {
	const doublings = 5
	switch why.Code {
	case netcore.Left, netcore.Kicked, netcore.Refused, netcore.Incompatible, netcore.Flooding:
		return 0, false
	}
	longest := shortestBackoff << min(max(failures-1, 0), doublings)
	return longest - rand.N(longest/2), true
}

// A Redialer is a client's [netcore.Transport] that dials, and dials again whenever its
// link ends. It waits by the times that the client is given, and never blocks a frame.
type Redialer struct {
	client *Client
	dial   func(context.Context) (netcore.Transport, error)
	config RedialConfig

	current  *dialed // nil between links
	dialing  bool
	dialAt   time.Duration
	failures int
	stopped  error

	ctx        context.Context
	cancel     context.CancelFunc
	results    chan *dialed
	background sync.WaitGroup
}

// Redial returns a transport that keeps the client connected, to be given to [Client.Run], or to
// Receive and Send. It calls dial on another goroutine, so that can fetch a new token or try
// several transports. An error that holds no [netcore.Reason] counts as [netcore.Broken].
//
// After [Client.Close] it dials no more.
func (c *Client) Redial(dial func(context.Context) (netcore.Transport, error), config RedialConfig) *Redialer {
	if config.Retry == nil {
		config.Retry = Backoff
	}
	c.redialer = &Redialer{client: c, dial: dial, config: config, results: make(chan *dialed, 1)}
	c.redialer.ctx, c.redialer.cancel = context.WithCancel(context.Background())
	return c.redialer
}

// Err returns the [netcore.Reason] for which it has stopped dialling, or nil if it goes on.
func (r *Redialer) Err() error { return r.stopped }

// Poll implements [netcore.Transport].
func (r *Redialer) Poll(now time.Time, h netcore.Handler) {
	if d := r.current; d != nil && d.ended != nil {
		r.current = nil
		r.discard(d)
		r.retry(*d.ended)
	}
	if r.current == nil {
		r.seekLink()
	}
	if d := r.current; d != nil {
		d.handler = h
		d.transport.Poll(now, d)
		if d.ended == nil && r.client.Connected() && !r.client.Away() {
			r.failures = 0
		}
	}
}

// seekLink starts a dial that is due, and takes the result of one that has returned.
func (r *Redialer) seekLink() {
	if !r.dialing && r.stopped == nil && r.client.time.now >= r.dialAt {
		r.dialing = true
		r.start(func() {
			transport, err := r.dial(r.ctx)
			r.results <- &dialed{transport: transport, err: err}
		})
	}
	select {
	case d := <-r.results:
		r.dialing = false
		r.take(d)
	default:
	}
}

func (r *Redialer) take(d *dialed) {
	switch {
	case r.stopped != nil:
		r.discard(d)
	case d.err != nil:
		why := netcore.Reason{Code: netcore.Broken, Text: d.err.Error()}
		errors.As(d.err, &why)
		r.client.log.Warn().Err(d.err).Msg("a dial failed")
		r.retry(why)
	default:
		r.current = d
	}
}

// retry sets the time of the next dial, or gives up.
func (r *Redialer) retry(why netcore.Reason) {
	if r.stopped != nil {
		return
	}
	r.failures++
	wait, again := r.config.Retry(why, r.failures)
	if !again {
		r.stop(why)
		r.client.core.GiveUp(why)
		return
	}
	if left, dropped := r.client.core.WaitingForLink(); dropped != nil {
		wait = min(wait, max(left/2, shortestBackoff))
	}
	r.dialAt = r.client.time.now + wait
}

// stop ends the dialling. A link that is open stays so, for the sake of its last commands.
func (r *Redialer) stop(why netcore.Reason) {
	if r.stopped == nil {
		r.stopped = why
		r.cancel()
	}
}

// discard closes a transport, which may wait for its peer.
func (r *Redialer) discard(d *dialed) {
	if d.err == nil {
		r.start(func() { _ = d.transport.Close() }) // nothing depends on it any more
	}
}

func (r *Redialer) start(job func()) {
	if r.config.Inline {
		job()
	} else {
		r.background.Go(job)
	}
}

// Flush implements [netcore.Transport].
func (r *Redialer) Flush() {
	if r.current != nil {
		r.current.transport.Flush()
	}
}

// Close stops dialling, closes the link if there is one, and waits for a dial that is under way
// to see that its context is done.
func (r *Redialer) Close() error {
	r.stop(netcore.Reason{Code: netcore.Left})
	if r.client.redialer == r {
		r.client.redialer = nil
	}
	if r.dialing {
		r.dialing = false
		r.discard(<-r.results)
	}
	defer r.background.Wait()
	last := r.current
	if last == nil {
		return nil
	}
	r.current = nil
	return last.transport.Close()
}

// dialed is the result of one dial. It stands between the client and the link, to see that
// end: a client closes its link even if the server has closed it first.
type dialed struct {
	transport netcore.Transport
	err       error

	netcore.Link
	handler netcore.Handler // of the Poll under way
	ended   *netcore.Reason
}

// Connect implements [netcore.Handler].
func (d *dialed) Connect(link netcore.Link, peer netcore.Peer) netcore.Receiver {
	d.Link = link
	return d.handler.Connect(d, peer)
}

// Close implements [netcore.Link].
func (d *dialed) Close(why netcore.Reason) {
	if d.ended == nil {
		d.ended = &why
	}
	d.Link.Close(why)
}
