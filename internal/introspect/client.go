package introspect

import (
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
)

// PrefetchDepth is how many pointers a client follows to what its frame reads.
const PrefetchDepth = 4

// A Client is what a load test may ask of a client, whose Go types it may lack.
type Client interface {
	// Catalog returns the client's own schema.
	Catalog() *schema.Catalog
	// Skim has the client ack the server's state without reading it.
	Skim()
	// Prefetch starts to load what the next frame will read, at a depth below [PrefetchDepth].
	Prefetch(depth int)
	// Command queues a command or a request, whose reply is then ignored.
	Command(def *schema.Call, target layout.ID, args layout.Ptr) error
	// Sample sets the function that makes an input.
	Sample(def *schema.Call, f func() layout.Ptr)
	// GameClock turns the server's frames into its time.
	GameClock() wire.GameClock
	// WaitingForLink returns why the link of a client that is away has dropped.
	WaitingForLink() (left time.Duration, why error)
}
