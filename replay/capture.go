package replay

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/replication"
)

// A capture is the part of a recorder that [Config.Capture] asks for. The zero value does nothing.
type capture struct {
	take func() []byte
	stop func()
}

func (c *capture) start(server *replication.Server) (err error) {
	if c.take, c.stop, err = server.Tools(introspect.Key{}).Capture(); err != nil {
		return fmt.Errorf("replay: %w", err)
	}
	return nil
}

func (c *capture) addTo(f *replayfile.Frame) {
	if c.take != nil {
		f.SetCapture(c.take())
	}
}

func (c *capture) end() {
	if c.stop != nil {
		c.stop()
	}
	*c = capture{}
}
