package flow

import (
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

func TestLimitsSurviveAStallButNotAFlood(t *testing.T) {
	for _, cfg := range []*Config{{PacketsPerSecond: 100}, {BytesPerSecond: 100 * 50}} {
		var c Conn
		now := -time.Hour
		c.Init(cfg, now)
		for range 3 {
			for range 1000 {
				now += 10 * ms
				must(t, c.Admit(50, now))
			}
			now += 5 * time.Second
			for range 500 {
				must(t, c.Admit(50, now))
			}
			now += 5 * time.Second
		}
		for range 600 {
			must(t, c.Admit(50, now))
		}
		wantReason(t, c.Admit(50, now), netcore.Flooding)
	}
}
