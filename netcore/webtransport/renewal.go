package webtransport

import (
	"crypto/tls"
	"sync"
	"time"

	"github.com/repgraph/repgraph/netcore/internal/gate"
)

// renewAfter leaves a day of a certificate's life for clients whose clocks are ahead.
const renewAfter = certificateLife - 24*time.Hour

// A renewingCertificate is a self-signed certificate that is replaced before it
// lapses. Links that are open do not notice. It is safe for concurrent use.
type renewingCertificate struct {
	tally *gate.Tally

	mu          sync.Mutex
	certificate *tls.Certificate
	hash        CertificateHash
	made        time.Time // by the wall clock, which is what clients check
}

func newRenewingCertificate(tally *gate.Tally) (*renewingCertificate, error) {
	c := &renewingCertificate{tally: tally}
	return c, c.renew()
}

// get is a GetCertificate for a [tls.Config].
func (c *renewingCertificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	certificate, _ := c.current()
	return certificate, nil
}

// current returns the certificate, after renewing it if that is due.
func (c *renewingCertificate) current() (*tls.Certificate, CertificateHash) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if age := time.Since(c.made); age >= renewAfter || age < -backdating {
		err := c.renew()
		c.tally.Alert().Err(err).Stringer("hash", c.hash).Msg("the self-signed certificate was due for renewal; new clients need this hash")
	}
	return c.certificate, c.hash
}

func (c *renewingCertificate) renew() error {
	certificate, hash, err := SelfSigned()
	if err == nil {
		c.certificate, c.hash, c.made = &certificate, hash, time.Now().Round(0)
	}
	return err
}
