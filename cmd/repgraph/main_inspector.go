package main

import (
	"context"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cluster/metrics"
	"github.com/repgraph/repgraph/inspect"
)

// An inspector serves a command's inspector, metrics and health in the background.
type inspector struct {
	*inspect.Handler
	out      *console
	hasToken bool // of the user's own, which stays out of logs
}

func newInspector(out *console, config inspect.Config) (*inspector, error) {
	config.Announce, config.Logger = func(string) {}, out.logger(zerolog.ConsoleWriter{}) // serve prints the link
	handler, err := inspect.New(config)
	return &inspector{handler, out, config.Token != ""}, err
}

// serve prints a message, whose one verb is for the link. The caller must call stop.
func (i *inspector) serve(address, message string) (stop func() error, err error) {
	listener, err := i.Listen(address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- i.Serve(ctx, listener) }()

	link := fmt.Sprintf("http://%v/", listener.Addr())
	if !i.hasToken {
		link = i.Link(link)
	}
	fmt.Fprintf(i.out.messages(zerolog.InfoLevel), message, link)
	return func() error {
		cancel()
		return <-served
	}, nil
}

// clusterRegistry returns the metrics of a process in a cluster.
func clusterRegistry(c *cluster.Cluster) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(c), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}
