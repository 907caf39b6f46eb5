package udp

import (
	"errors"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
)

func TestALastingReadErrorIsReportedOnceAndDoesNotSpin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		s, start := &socket{tally: gate.NewTally(zerolog.New(&log))}, time.Now()
		reads, received := 0, 0
		read := func([]byte) (int, route, error) {
			reads++
			switch {
			case received > 0 || reads > 1000:
				return 0, route{}, net.ErrClosed
			case time.Since(start) < 10*time.Second:
				return 0, route{}, errors.New("out of buffers")
			}
			return 1, route{}, nil
		}
		s.readAll(read, func([]byte, route) netcore.Cause {
			received++
			return ""
		})
		if reads > 60 || received != 1 || strings.Count(log.String(), "out of buffers") != 1 {
			t.Errorf("%d reads in 10 s, then %d datagrams; the log has %s", reads, received, &log)
		}
	})
}
