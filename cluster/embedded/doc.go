// Package embedded runs a NATS server inside the program, so that a cluster on one machine needs
// nothing installed. It is a package of its own because the server is large. Name it in the config
// of package cluster, whose examples show how:
//
//	cluster.Connect(cluster.Config{URL: os.Getenv("NATS_URL"), Embedded: embedded.NATS{}})
package embedded
