package clustered

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

func TestAGatewayMakesTypesForALimitedNumberOfSchemas(t *testing.T) {
	w := newWorld(t, "")
	w.tolerant = true
	g := w.addGateway()
	serve := func(version int) {
		w.server.Close()
		w.settle()
		next := replication.NewSchema("clustered")
		replication.NewClass[unit](next, fmt.Sprint("Unit", version))
		server, err := replication.NewServer(next, replication.ServerConfig{Workers: 1, Logger: zerolog.Nop()})
		w.must(err)
		_, endpoint := w.newEndpoint()
		w.must(server.Tools(introspect.Key{}).ServeGateways(endpoint))
		w.server = server
		w.settle()
	}
	for i := range 70 {
		serve(i % 63) // one that it has served before does not count
		if !g.Status().Ready {
			t.Fatalf("it does not serve run %d: %v", i, g.err)
		}
	}
	serve(63)
	if g.err == nil || !strings.Contains(g.err.Error(), "64 different schemas") {
		t.Errorf("the error is %v", g.err)
	}
}
