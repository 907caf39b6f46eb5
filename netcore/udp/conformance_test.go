package udp

import (
	"context"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestConformance(t *testing.T) {
	tt.Listeners(t, func(address string, admission netcore.Admission) (netcore.Listener, tt.Dial, error) {
		l, err := Listen(address, Config{Admission: admission})
		return l, func(ctx context.Context, token string) (netcore.Transport, error) {
			return Dial(ctx, l.Addr().String(), DialConfig{Token: token, ServerKey: l.PublicKey()})
		}, err
	})
}
