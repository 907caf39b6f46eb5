package arena

import (
	"context"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/spatial"
)

// A World is the game as its bots find it, in this process or in others.
type World interface {
	// Dial connects a bot that is at a position. Many goroutines call it at once.
	Dial(ctx context.Context, name string, at spatial.Vec3) (netcore.Transport, error)
	// Step is called before each of the bots' frames. An error says that the world has broken down.
	Step(now time.Time) error
	TickRate() int
	Figures() Figures
	// Stop and NewCheck are those of its [Game].
	Stop()
	NewCheck() *Check
	Close() error
}

// A Local is a [World] on loopback, whose frames are played between its bots' own.
type Local struct {
	*Host
	endpoint endpoint
}

// NewLocal starts one. The caller must close it, or else its arena.
func NewLocal(config Config) (*Local, error) {
	host, err := NewHost(config)
	if err != nil {
		return nil, err
	}
	endpoint, err := listen(config.Transport, config.quiet())
	if err != nil {
		host.Close()
		return nil, err
	}
	return &Local{host, endpoint}, nil
}

// Listener returns what the bots dial.
func (l *Local) Listener() netcore.Listener { return l.endpoint.Listener }

// Dial implements [World].
func (l *Local) Dial(ctx context.Context, name string, _ spatial.Vec3) (netcore.Transport, error) {
	return l.endpoint.dial(ctx, name)
}

// Step implements [World].
func (l *Local) Step(now time.Time) error {
	l.Host.Step(now, l.endpoint.Listener)
	return nil
}

// TickRate implements [World].
func (l *Local) TickRate() int { return l.server.TickRate() }

// Close implements [World].
func (l *Local) Close() error {
	l.Host.Close()
	return l.endpoint.Close()
}
