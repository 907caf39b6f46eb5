// Package metrics gives Prometheus the status of a process's own game servers and gateways.
// Register it with the registry that package inspect serves:
//
//	registry.MustRegister(metrics.NewCollector(c))
package metrics
