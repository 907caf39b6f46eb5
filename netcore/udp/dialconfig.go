package udp

import (
	"encoding/json"
	"fmt"
	"net/netip"

	"github.com/repgraph/repgraph/internal/redact"
)

// DialConfig sets up a [Client]. The zero value trusts any server and presents
// no token. Printed, logged or written as JSON, it hides its token.
type DialConfig struct {
	_ [0]func()

	// Token goes to the server's admission hook, encrypted. Beyond loopback it
	// needs ServerKey.
	Token string
	// ServerKey is the key that the server must prove it holds. Zero accepts any.
	ServerKey PublicKey
	// InsecureSendToken sends the token beyond loopback with no ServerKey.
	// Someone on the path can then pose as the server, and take it.
	InsecureSendToken bool
}

// checkTrust reports a dial that could give its token to an impostor.
func (c DialConfig) checkTrust(servers []netip.AddrPort) error {
	if c.Token == "" || c.ServerKey != (PublicKey{}) || c.InsecureSendToken {
		return nil
	}
	for _, server := range servers {
		if !server.Addr().IsLoopback() {
			return fmt.Errorf("with no ServerKey, whoever answers at %v would get the token; "+
				"set DialConfig.ServerKey to the listener's PublicKey, or else InsecureSendToken", server)
		}
	}
	return nil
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
