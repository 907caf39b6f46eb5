package service

import (
	"context"

	"github.com/repgraph/repgraph/policy"
)

// WatchPolicy has every world follow a file's edits, until ctx ends. A bad edit
// is logged and changes nothing.
func (s *Service) WatchPolicy(ctx context.Context, path string) {
	log := s.config.Logger
	err := policy.Watch(ctx, path, func(p *policy.Policy, err error) {
		if err == nil {
			err = s.SetPolicy(p)
		}
		s.sessions.inspector.ReportPolicy("", err)
		if err != nil {
			log.Error().Err(err).Msg("policy refused; the last good one stays")
			return
		}
		for _, warning := range p.Warnings() {
			log.Warn().Stringer("warning", warning).Msg("policy may have a mistake")
		}
		log.Info().Str("file", path).Msg("policy loaded")
	})
	if err != nil {
		log.Warn().Err(err).Msg("policy will not be reloaded")
	}
}
