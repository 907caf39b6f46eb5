package service

import (
	"context"
	"crypto/tls"
	"net"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/inspect"
)

// mountInspector makes the handler that measures and shows each world, and adds
// the service's own metrics to it.
func (s *Service) mountInspector() (err error) {
	s.refusals = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "repgraph_service_refusals_total", Help: "Batches refused, by cause.",
	}, []string{"cause"})
	worlds := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "repgraph_service_worlds", Help: "Worlds that are open.",
	}, func() float64 { return float64(s.sessions.count()) })

	registry := prometheus.NewRegistry()
	registry.MustRegister(s.refusals, worlds, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.sessions.inspector, err = inspect.New(inspect.Config{
		Token: s.config.Token, Hosts: s.config.Hosts, Registry: registry, Ready: s.ready, Announce: s.logLink, Logger: s.config.Logger,
	})
	return err
}

func (s *Service) logLink(link string) {
	if s.config.TLS != nil {
		link = strings.Replace(link, "http:", "https:", 1)
	}
	s.config.Logger.Info().Str("link", link).Msg("inspector")
}

func causeLabel(cause pb.Refusal_Cause) string {
	return strings.ToLower(strings.TrimPrefix(cause.String(), "CAUSE_"))
}

func (s *Service) ready() bool {
	select {
	case <-s.stopping:
		return false
	default:
		return true
	}
}

// ServeWeb serves the inspector, the metrics and HTTP health until ctx ends, with
// the service's TLS and token.
func (s *Service) ServeWeb(ctx context.Context, l net.Listener) error {
	if s.config.TLS != nil {
		l = tls.NewListener(l, s.config.TLS)
	}
	return s.sessions.inspector.Serve(ctx, l)
}
