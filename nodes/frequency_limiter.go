package nodes

import (
	"cmp"
	"fmt"

	"github.com/repgraph/repgraph/graph"
)

// FrequencyLimiterConfig describes a [FrequencyLimiter].
type FrequencyLimiterConfig struct {
	_ [0]func()

	// PerFrame is how many changed actors update in a frame. Zero means 2.
	PerFrame int
	// Cull applies each actor's distance test. By default all are relevant.
	Cull bool
}

// A FrequencyLimiter lets only a few of its changed actors update in each
// frame, in turn. It suits the rows of a scoreboard.
type FrequencyLimiter struct{ oneList }

// NewFrequencyLimiter returns an empty node.
func NewFrequencyLimiter(g *graph.Graph, config FrequencyLimiterConfig) (*FrequencyLimiter, error) {
	if config.PerFrame < 0 {
		return nil, fmt.Errorf("%w: a limit of %d a frame; use 1 or more", graph.ErrInvalid, config.PerFrame)
	}
	return &FrequencyLimiter{oneList{g.NewList(graph.ListConfig{Cull: config.Cull, PerFrame: cmp.Or(config.PerFrame, 2)})}}, nil
}
