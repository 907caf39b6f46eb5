package replication

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/graph"
)

// The functions here word an error as a game would: by the call, and by the class and
// ID or the connection. Each returns nil for nil.

func inCall(call string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", call, err)
}

// errorOf is for the driver's error about an actor that was alive.
func (h AnyActor) errorOf(err error) error {
	if err == nil {
		return nil
	}
	return h.o.Fault("", withoutHandles(err))
}

func (c *Conn) errorOf(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.name(), withoutHandles(err))
}

func (c *Conn) name() string {
	return fmt.Sprintf("connection %q", cmp.Or(c.Peer().Identity, c.Peer().Address))
}

func withoutHandles(err error) error {
	var inGraph interface{ WithoutHandles() error }
	if errors.As(err, &inGraph) {
		return inGraph.WithoutHandles()
	}
	return err
}

// withGroupHint is for the error of a call that names a group.
func withGroupHint(err error) error {
	if errors.Is(err, graph.ErrUnknown) {
		return fmt.Errorf("%w (Server.AddGroup makes a group)", err)
	}
	return err
}
