package udp

import (
	"fmt"
	"testing"

	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestPooledClientsShareSocketsThatCloseWithTheLast(t *testing.T) {
	tt.NoLeaks(t)
	l, server := listen(t, Config{})
	var (
		pool    Pool
		clients []*Client
	)
	for i := range linksPerSocket + 2 {
		client := tt.Must(pool.Dial(t.Context(), l.Addr().String(), DialConfig{}))
		tt.Join(t, server, client).Exchange(t, fmt.Sprint("client ", i))
		clients = append(clients, client)
	}
	for i, client := range clients {
		want := 2
		if i >= linksPerSocket {
			want = 1
		}
		if len(pool.sockets) != want {
			t.Fatalf("with %d clients closed there are %d sockets, not %d", i, len(pool.sockets), want)
		}
		if err := client.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if len(pool.sockets) != 0 {
		t.Errorf("%d sockets are left", len(pool.sockets))
	}
}
