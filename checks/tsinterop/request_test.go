package tsinterop_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func TestNodeHearsEachOutcomeOfARequest(t *testing.T) { playInLockstep(t, "requests") }

var errOnPurpose = errors.New("a panic on purpose")

// serveRequests answers as clients/ts/test/interop/requests.ts expects.
func serveRequests(z *zoo, server *replication.Server) {
	z.haggle.HandleLater(server, func(_ *replication.Conn, c Count, reply replication.Reply[Values]) {
		switch c.N {
		case 0: // it is never answered
		case 1:
			server.Report(reply.Send(Values{}, replication.Refusal("trop peu 😀")))
		case 2:
			panic(errOnPurpose)
		default:
			server.Do(func() {
				server.Report(reply.Send(Values{Model: fmt.Sprint("model", c.N), Data: make([]byte, c.N)}, nil))
			})
		}
	})
	z.weigh.Handle(server, func(_ *replication.Conn, b replication.Actor[Beast], _ struct{}) (Count, error) {
		return Count{uint32(b.ID())}, nil
	})
}
