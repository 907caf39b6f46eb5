package stream

import (
	"context"
	"net/netip"
	"sync"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/hub"
	"github.com/repgraph/repgraph/netcore/internal/message"
)

// A Client is the transport of a client that has been admitted.
type Client struct {
	*hub.Hub
	running sync.WaitGroup
}

// Join presents a token and waits for the verdict. It owns the wire from then on.
func Join(ctx context.Context, wire Wire, server netip.AddrPort, token string) (*Client, error) {
	stop := context.AfterFunc(ctx, wire.Abort)
	err := present(wire, token)
	if !stop() {
		return nil, message.Unanswered(ctx, server.String())
	}
	if err != nil {
		wire.Abort()
		return nil, explain(err, nil, server)
	}
	c := &Client{Hub: hub.ForClient()}
	c.running.Go(newPump(wire, c.Hub, nil, server, "").run)
	return c, nil
}

func present(wire Wire, token string) error {
	if err := wire.Write(message.Token, append([]byte{message.Version}, token...)); err != nil {
		return err
	}
	kind, _, err := read(wire)
	if err == nil && kind != message.Accept {
		return ErrMalformed
	}
	return err
}

// Close ends the link and waits for its goroutines.
func (c *Client) Close() error {
	c.Shut(netcore.Reason{Code: netcore.Left})
	c.running.Wait()
	return nil
}
