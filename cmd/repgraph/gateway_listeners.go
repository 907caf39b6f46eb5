package main

import (
	"cmp"
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/golang-jwt/jwt/v5"
	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cmd/repgraph/internal/service"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/token"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/netcore/webtransport"
)

// listenerFlags say where a gateway takes players, and whom.
type listenerFlags struct {
	UDP          string            `env:"REPGRAPH_UDP" name:"udp" placeholder:"ADDRESS" help:"Where to take UDP, such as :7777."`
	WebSocket    string            `env:"REPGRAPH_WEBSOCKET" name:"websocket" placeholder:"ADDRESS" help:"Where to take WebSocket."`
	WebTransport string            `env:"REPGRAPH_WEBTRANSPORT" name:"webtransport" placeholder:"ADDRESS" help:"Where to take WebTransport."`
	Advertise    map[string]string `env:"REPGRAPH_ADVERTISE" mapsep:"," placeholder:"TRANSPORT=ADDRESS" help:"What a matchmaker tells players to dial, if not the address above."`

	MatchmakerKey  []string `env:"REPGRAPH_MATCHMAKER_KEY" placeholder:"FILE" help:"The Ed25519 public key, in PEM, that signs players' tokens. Give two while changing it."`
	Audience       string   `env:"REPGRAPH_AUDIENCE" placeholder:"NAME" help:"The aud of those tokens. By default, the world's name."`
	AllowAnonymous bool     `env:"REPGRAPH_ALLOW_ANONYMOUS" help:"Let anyone in, even from other machines."`
	UDPKey         string   `env:"REPGRAPH_UDP_KEY" name:"udp-key" placeholder:"FILE" help:"The private key for UDP, as 64 hexadecimal digits. By default, a new one."`
	TLSCert        string   `env:"REPGRAPH_TLS_CERT" name:"tls-cert" placeholder:"FILE" help:"The certificate chain for WebSocket and WebTransport, in PEM."`
	TLSKey         string   `env:"REPGRAPH_TLS_KEY" name:"tls-key" placeholder:"FILE" help:"Its private key, in PEM."`
	Origins        []string `env:"REPGRAPH_ORIGINS" placeholder:"URL" help:"The web pages that may connect. By default, those from loopback."`
	TrustedProxies []string `env:"REPGRAPH_TRUSTED_PROXIES" placeholder:"NETWORK" help:"The proxies in front of WebSocket, whose X-Forwarded-For is believed."`

	MaxConnections       int `env:"REPGRAPH_MAX_CONNECTIONS" placeholder:"N" help:"Players at once. By default, 16,384."`
	HandshakesPerAddress int `env:"REPGRAPH_HANDSHAKES_PER_ADDRESS" placeholder:"N" help:"Handshakes a second from one address. By default, 50."`
}

// addresses returns those to listen at, by transport.
func (f listenerFlags) addresses() map[string]string {
	if f.UDP+f.WebSocket+f.WebTransport == "" {
		f.UDP = "127.0.0.1:7777"
	}
	return map[string]string{"udp": f.UDP, "websocket": f.WebSocket, "webtransport": f.WebTransport}
}

func (f listenerFlags) check() error {
	for transport := range f.Advertise {
		if f.addresses()[transport] == "" {
			return fmt.Errorf("--advertise names %q; use udp, websocket or webtransport, whichever the gateway listens for", transport)
		}
	}
	for transport, address := range f.addresses() {
		host, _, err := net.SplitHostPort(address)
		if err == nil && host != "localhost" && !net.ParseIP(host).IsLoopback() && len(f.MatchmakerKey) == 0 && !f.AllowAnonymous {
			return fmt.Errorf("other machines could reach --%s %s; give --matchmaker-key, or --allow-anonymous", transport, address)
		}
	}
	switch {
	case f.MaxConnections < 0 || f.HandshakesPerAddress < 0:
		return errors.New("--max-connections and --handshakes-per-address cannot be negative")
	case (f.TLSCert == "") != (f.TLSKey == ""):
		return errors.New("give both --tls-cert and --tls-key, or neither")
	case len(f.MatchmakerKey) > 0 && f.AllowAnonymous:
		return errors.New("give --matchmaker-key or --allow-anonymous, not both")
	case len(f.MatchmakerKey) == 0 && f.Audience != "":
		return errors.New("--audience is that of tokens, which are checked only with --matchmaker-key")
	}
	return nil
}

// A listener is one of a gateway's, with what its clients must be told.
type listener struct {
	netcore.Listener
	transport string
	address   string // or empty, if it is not known
	key       func() string
}

type listeners []*listener

func (f listenerFlags) open(world string, log zerolog.Logger) (all listeners, err error) {
	o := opener{flags: f, log: log}
	if o.admission, err = f.admission(world); err != nil {
		return nil, err
	}
	if f.TLSCert != "" {
		if o.tls, err = service.LoadTLS(f.TLSCert, f.TLSKey, log); err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	for _, transport := range []string{"udp", "websocket", "webtransport"} {
		address := f.addresses()[transport]
		if address == "" {
			continue
		}
		l := &listener{transport: transport, key: func() string { return "" }}
		scheme, err := o.open(l, address)
		if err != nil {
			all.close()
			return nil, fmt.Errorf("--%s: %w", transport, err)
		}
		if bound, err := netip.ParseAddrPort(l.Addr().String()); err == nil && !bound.Addr().IsUnspecified() {
			l.address = scheme + bound.String()
		}
		if l.address = cmp.Or(f.Advertise[transport], l.address); l.address == "" {
			log.Warn().Str("transport", transport).Msg("no matchmaker will name this listener until --advertise says how it is reached")
		}
		all = append(all, l)
	}
	return all, nil
}

func (f listenerFlags) admission(world string) (netcore.Admission, error) {
	admission := netcore.Admission{AllowAnonymous: f.AllowAnonymous, MaxConnections: f.MaxConnections, HandshakesPerAddress: f.HandshakesPerAddress}
	if len(f.MatchmakerKey) == 0 {
		return admission, nil
	}
	var keys []ed25519.PublicKey
	for _, path := range f.MatchmakerKey {
		text, err := readKeyFile(path)
		if err != nil {
			return admission, fmt.Errorf("--matchmaker-key: %w", err)
		}
		key, err := jwt.ParseEdPublicKeyFromPEM(text)
		if err != nil {
			return admission, fmt.Errorf("--matchmaker-key: %s has no Ed25519 public key in PEM; `openssl pkey -pubout` makes one from the private key", path)
		}
		keys = append(keys, key.(ed25519.PublicKey))
	}
	var err error
	admission.Hook, err = token.Hook(cmp.Or(f.Audience, world), keys...)
	return admission, err
}

// An opener has what all of a gateway's listeners share.
type opener struct {
	flags     listenerFlags
	admission netcore.Admission
	tls       *tls.Config
	log       zerolog.Logger
}

// open starts a listener, and returns how its clients' address begins.
func (o opener) open(l *listener, address string) (scheme string, err error) {
	switch l.transport {
	case "udp":
		config := udp.Config{Admission: o.admission, Logger: o.log}
		if config.Key, err = o.udpKey(); err != nil {
			return "", fmt.Errorf("--udp-key: %w", err)
		}
		l.key = config.Key.Public().String
		l.Listener, err = udp.Listen(address, config)
		return "", err
	case "websocket":
		l.Listener, err = websocket.Listen(address, websocket.Config{
			Admission: o.admission, Origins: o.flags.Origins, TLS: o.tls, TrustedProxies: o.flags.TrustedProxies, Logger: o.log,
		})
		if o.tls == nil {
			return "ws://", err
		}
		return "wss://", err
	}
	opened, err := webtransport.Listen(address, webtransport.Config{Admission: o.admission, Origins: o.flags.Origins, TLS: o.tls, Logger: o.log})
	if l.Listener = opened; o.tls == nil {
		l.key = func() string { return opened.CertificateHash().String() } // which is renewed
	}
	return "https://", err
}

func (o opener) udpKey() (key udp.PrivateKey, err error) {
	if o.flags.UDPKey == "" {
		return udp.GenerateKey(), nil
	}
	text, err := readKeyFile(o.flags.UDPKey)
	if err == nil {
		err = key.UnmarshalText(text)
	}
	return key, err
}

func (all listeners) addresses() (addresses []cluster.Address) {
	for _, l := range all {
		if l.address != "" {
			addresses = append(addresses, cluster.Address{Transport: l.transport, Address: l.address, Key: l.key()})
		}
	}
	return addresses
}

func (all listeners) transports() (transports []netcore.Transport) {
	for _, l := range all {
		transports = append(transports, l.Listener)
	}
	return transports
}

// close is for a gateway that did not come to run. It does nothing to a listener that is closed.
func (all listeners) close() {
	for _, l := range all {
		_ = l.Close()
	}
}
