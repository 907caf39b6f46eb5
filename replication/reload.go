package replication

import (
	"context"
	"fmt"

	"github.com/repgraph/repgraph/policy"
)

// WatchPolicy applies a policy file between frames: at once, and each time it is
// saved. A bad file leaves the old policy running, and is reported as a fault.
// Run it on a goroutine of its own. It returns nil when ctx ends, or an error if
// the file cannot be read at the start.
func (s *Server) WatchPolicy(ctx context.Context, path string, options ...policy.Option) error {
	return policy.Watch(ctx, path, func(p *policy.Policy, err error) {
		s.Do(func() {
			if err == nil {
				err = s.SetPolicy(p)
			}
			if err != nil {
				s.Report(fmt.Errorf("the old policy stays in force: %w", err))
				return
			}
			s.log.info().Str("path", path).Msg("policy applied")
		})
	}, options...)
}
