package hub

import (
	"net/netip"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestTenSecondsOfABusyClientWaitForOnePollAndTheirMemoryIsThenFreed(t *testing.T) {
	server := ForServer(tt.Must(gate.New(netcore.Admission{AllowAnonymous: true}, nil, zerolog.Nop())))
	link, heard := server.Add(netip.AddrPort{}, "", func() {}), new(tt.Side)
	for range 10_000 {
		link.Deliver(make([]byte, 100))
	}
	server.Poll(time.Now(), heard)
	if got := len(heard.Ends[0].Packets); got != 10_000 || cap(link.in) > keptInboxSize {
		t.Errorf("%d packets came, and the inbox keeps %d bytes", got, cap(link.in))
	}
}
