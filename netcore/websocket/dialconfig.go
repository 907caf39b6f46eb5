package websocket

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/repgraph/repgraph/internal/redact"
	"github.com/repgraph/repgraph/netcore/internal/dialing"
	"github.com/repgraph/repgraph/netcore/internal/stream"
)

// DialConfig sets up a [Client]. The zero value presents no token. Printed,
// logged or written as JSON, it hides its token.
type DialConfig struct {
	_ [0]func()

	// Token goes to the server's admission hook, in the first message. Beyond
	// loopback it needs wss.
	Token string
	// TLS is for wss. Nil trusts the system's certificate authorities. Under
	// js/wasm the browser decides whom to trust, and the contents are not used.
	TLS *tls.Config
	// InsecureSendToken sends the token over plain ws beyond loopback, where
	// anyone on the path can read it.
	InsecureSendToken bool
}

// target returns the URL that an address stands for, if it is safe to dial.
func (c DialConfig) target(address string) (*url.URL, error) {
	switch {
	case strings.Contains(address, "://"):
	case c.TLS != nil:
		address = "wss://" + address
	default:
		address = "ws://" + address
	}
	target, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if target.Port() != "" && dialing.IsWildcard(target.Hostname()) { // as a listener reports
		target.Host = net.JoinHostPort("localhost", target.Port())
	}
	return target, c.checkTrust(target)
}

// checkTrust reports a dial that would let the path read its token.
func (c DialConfig) checkTrust(target *url.URL) error {
	encrypted := target.Scheme == "wss" || target.Scheme == "https"
	if c.Token == "" || encrypted || stream.IsLoopback(target.Hostname()) || c.InsecureSendToken {
		return nil
	}
	return errors.New("over plain ws, anyone on the path could read the token; dial a wss URL, or else set DialConfig.InsecureSendToken")
}

// Format implements [fmt.Formatter], and hides the token.
func (c DialConfig) Format(f fmt.State, verb rune) { redact.Print(f, verb, c.redacted()) }

// MarshalJSON implements [json.Marshaler], and hides the token.
func (c DialConfig) MarshalJSON() ([]byte, error) { return json.Marshal(c.redacted()) }

func (c DialConfig) redacted() any {
	type fields DialConfig // without these methods
	c.Token = redact.Text(c.Token)
	return fields(c)
}
