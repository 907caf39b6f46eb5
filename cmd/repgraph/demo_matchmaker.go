package main

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"os"
	"time"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/token"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/netcore/webtransport"
	"github.com/repgraph/repgraph/spatial"
)

// A demoMatchmaker does for the demo's bots what a game's web service does for its players.
type demoMatchmaker struct {
	link      *cluster.Cluster
	transport string
	key       ed25519.PrivateKey
}

// publishKey makes the matchmaker's key, and writes the gateways' half to a file, which the caller must remove.
func (m *demoMatchmaker) publishKey() (path string, err error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	der, err := x509.MarshalPKIXPublicKey(public)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "repgraph-matchmaker-*.pub")
	if err != nil {
		return "", err
	}
	defer file.Close()
	m.key = private
	return file.Name(), pem.Encode(file, &pem.Block{Type: "PUBLIC KEY", Bytes: der})
}

// Dial implements [arena.World].
func (m *demoMatchmaker) Dial(ctx context.Context, name string, at spatial.Vec3) (netcore.Transport, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second) // the gateway may just have died
	defer cancel()
	gateway, err := m.link.BestGateway(ctx, at, m.transport)
	if err != nil {
		return nil, err
	}
	ticket, err := token.Issue(m.key, token.Claims{Identity: name, Audience: m.link.World(), Expires: time.Now().Add(time.Minute)})
	if err != nil {
		return nil, err
	}
	to := gateway.Addresses[0]
	var pin [32]byte
	decoded, err := hex.DecodeString(to.Key)
	if err != nil {
		return nil, err
	}
	copy(pin[:], decoded)
	switch m.transport {
	case "udp":
		return udp.Dial(ctx, to.Address, udp.DialConfig{Token: ticket, ServerKey: pin})
	case "websocket":
		return websocket.Dial(ctx, to.Address, websocket.DialConfig{Token: ticket})
	}
	return webtransport.Dial(ctx, to.Address, webtransport.DialConfig{Token: ticket, CertificateHash: pin})
}
