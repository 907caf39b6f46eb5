package webtransport

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"fmt"

	"github.com/repgraph/repgraph/internal/redact"
)

// DialConfig sets up a [Client]. The zero value presents no token, and trusts
// the system's certificate authorities. Printed, logged or written as JSON, it
// hides its token.
type DialConfig struct {
	_ [0]func()

	// Token goes to the server's admission hook, in the first message.
	Token string
	// CertificateHash, unless zero, is the one certificate to trust.
	CertificateHash CertificateHash
	// TLS gives other authorities, or other settings. Nil means the defaults.
	TLS *tls.Config
}

// tlsFor returns the settings that check a host's certificate.
func (c DialConfig) tlsFor(host string) *tls.Config {
	secure := forHTTP3(c.TLS)
	secure.ServerName = cmp.Or(secure.ServerName, host)
	if c.CertificateHash != (CertificateHash{}) {
		c.CertificateHash.pin(secure)
	}
	return secure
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
