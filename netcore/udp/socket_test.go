package udp

import (
	"errors"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
)

// A scriptedConn reads what a function says.
type scriptedConn struct {
	udpsock.Conn
	read func() (int, error)
}

func (c scriptedConn) Read([]udpsock.Datagram) (int, error) { return c.read() }

func TestALastingReadErrorIsReportedOnceAndDoesNotSpin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		start := time.Now()
		reads, received := 0, 0
		read := func() (int, error) {
			reads++
			switch {
			case received > 0 || reads > 1000:
				return 0, net.ErrClosed
			case time.Since(start) < 10*time.Second:
				return 0, errors.New("out of buffers")
			}
			return 1, nil
		}
		s := newSocket(scriptedConn{read: read}, 1, nil, gate.NewTally(zerolog.New(&log)))
		s.readAll(func([]byte, route) netcore.Cause {
			received++
			return ""
		})
		if reads > 60 || received != 1 || strings.Count(log.String(), "out of buffers") != 1 {
			t.Errorf("%d reads in 10 s, then %d datagrams; the log has %s", reads, received, &log)
		}
	})
}
