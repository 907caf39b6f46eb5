package arena

import (
	"context"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/netcore/webtransport"
)

// An endpoint is a listener on loopback, and the way to dial it.
type endpoint struct {
	netcore.Listener
	dial func(ctx context.Context, name string) (netcore.Transport, error)
}

func listen(transport string, log zerolog.Logger) (endpoint, error) {
	const address = "127.0.0.1:0"
	admission := netcore.Admission{
		Hook: func(_ context.Context, a netcore.Applicant) (string, error) { return a.Token, nil },
	}
	switch transport {
	case "", "udp":
		l, err := udp.Listen(address, udp.Config{Admission: admission, Logger: log})
		return endpoint{l, func(ctx context.Context, name string) (netcore.Transport, error) {
			return udp.Dial(ctx, l.Addr().String(), udp.DialConfig{Token: name, ServerKey: l.PublicKey()})
		}}, err
	case "websocket":
		l, err := websocket.Listen(address, websocket.Config{Admission: admission, Logger: log})
		return endpoint{l, func(ctx context.Context, name string) (netcore.Transport, error) {
			return websocket.Dial(ctx, l.Addr().String(), websocket.DialConfig{Token: name})
		}}, err
	case "webtransport":
		l, err := webtransport.Listen(address, webtransport.Config{Admission: admission, Logger: log})
		return endpoint{l, func(ctx context.Context, name string) (netcore.Transport, error) {
			return webtransport.Dial(ctx, l.Addr().String(), webtransport.DialConfig{Token: name, CertificateHash: l.CertificateHash()})
		}}, err
	}
	return endpoint{}, fmt.Errorf("there is no transport %q; use udp, websocket or webtransport", transport)
}
