package webtransport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"fmt"
	"time"
)

// Browsers accept no certificate by its hash that is valid for 14 days or more.
const (
	certificateLife = 13 * 24 * time.Hour
	backdating      = 12 * time.Hour // for clients whose clocks are behind
)

// A CertificateHash is the SHA-256 of a certificate's DER form, as a browser
// takes it in serverCertificateHashes.
type CertificateHash [sha256.Size]byte

// String returns the hash in hexadecimal.
func (h CertificateHash) String() string { return hex.EncodeToString(h[:]) }

// SelfSigned returns a certificate that browsers accept by its hash alone.
// They demand a short life, so it expires after 13 days. A listener with no
// [Config.TLS] makes its own, and renews it.
func SelfSigned() (tls.Certificate, CertificateHash, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, CertificateHash{}, err
	}
	now := time.Now()
	template := &x509.Certificate{
		NotBefore:   now.Add(-backdating),
		NotAfter:    now.Add(certificateLife),
		DNSNames:    []string{"localhost"},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return tls.Certificate{}, CertificateHash{}, err
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, sha256.Sum256(der), nil
}

// pin makes config trust the certificate with this hash, and no other.
func (h CertificateHash) pin(config *tls.Config) {
	config.InsecureSkipVerify = true // the hash replaces the chain of authorities
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if got := CertificateHash(sha256.Sum256(state.PeerCertificates[0].Raw)); got != h {
			return fmt.Errorf("the server's certificate has hash %v, but the client pins %v", got, h)
		}
		return nil
	}
}
