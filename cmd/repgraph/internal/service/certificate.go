package service

import (
	"crypto/tls"
	"errors"
	"os"
	"sync"

	"github.com/rs/zerolog"
)

// LoadTLS returns settings whose certificate follows its PEM files, so that a renewal
// needs no restart, which would end every world.
func LoadTLS(certFile, keyFile string, log zerolog.Logger) (*tls.Config, error) {
	files := &certificateFiles{certFile: certFile, keyFile: keyFile, log: log}
	if err := files.load(); err != nil {
		return nil, err
	}
	return &tls.Config{GetCertificate: files.current, MinVersion: tls.VersionTLS12}, nil
}

// certificateFiles keeps the last good certificate that two files held.
type certificateFiles struct {
	certFile, keyFile string
	log               zerolog.Logger

	mu          sync.Mutex
	certificate *tls.Certificate
	pem         [2]string // from which it was parsed
	failure     string    // the last that was logged, while it lasts
}

// current reads the files at each handshake. During a renewal one may be missing, or
// not match the other.
func (f *certificateFiles) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch err := f.load(); {
	case err == nil:
		f.failure = ""
	case err.Error() != f.failure:
		f.failure = err.Error()
		f.log.Error().Err(err).Msg("certificate refused; the last good one stays")
	}
	return f.certificate, nil
}

func (f *certificateFiles) load() error {
	chain, chainErr := os.ReadFile(f.certFile)
	key, keyErr := os.ReadFile(f.keyFile)
	if err := errors.Join(chainErr, keyErr); err != nil {
		return err
	}
	pem := [2]string{string(chain), string(key)}
	if f.certificate != nil && pem == f.pem {
		return nil
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return err
	}
	f.certificate, f.pem = &certificate, pem
	return nil
}
