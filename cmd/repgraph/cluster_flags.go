package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cluster/embedded"
)

// natsFlags say how to reach NATS.
type natsFlags struct {
	URL   string `name:"nats" env:"REPGRAPH_NATS" placeholder:"URL" help:"NATS, or several nodes with commas between. Prefer the variable for one with a password."`
	CA    string `name:"nats-ca" env:"REPGRAPH_NATS_CA" placeholder:"FILE" help:"The authorities that sign NATS's certificate, in PEM. By default, the system's."`
	Cert  string `name:"nats-cert" env:"REPGRAPH_NATS_CERT" placeholder:"FILE" help:"A client certificate for NATS, in PEM."`
	Key   string `name:"nats-key" env:"REPGRAPH_NATS_KEY" placeholder:"FILE" help:"Its private key, in PEM."`
	Creds string `name:"nats-creds" env:"REPGRAPH_NATS_CREDS" placeholder:"FILE" help:"A NATS .creds file."`
	Token string `name:"nats-token" env:"REPGRAPH_NATS_TOKEN" placeholder:"TOKEN" help:"NATS's token. Prefer the variable, as other users can read a command line."`
}

func (f natsFlags) check() error {
	if (f.Cert == "") != (f.Key == "") {
		return errors.New("give both --nats-cert and --nats-key, or neither")
	}
	return nil
}

// environment returns the flags as variables, for another process.
func (f natsFlags) environment() []string {
	return []string{
		"REPGRAPH_NATS=" + f.URL, "REPGRAPH_NATS_CA=" + f.CA, "REPGRAPH_NATS_CERT=" + f.Cert,
		"REPGRAPH_NATS_KEY=" + f.Key, "REPGRAPH_NATS_CREDS=" + f.Creds, "REPGRAPH_NATS_TOKEN=" + f.Token,
	}
}

// connect adds the flags to a config. With no URL, it starts a NATS in this process.
func (f natsFlags) connect(config cluster.Config) (c *cluster.Cluster, err error) {
	config.URL, config.Token, config.CredentialsFile = f.URL, f.Token, f.Creds
	config.Embedded = embedded.NATS{Logger: config.Logger}
	if f.URL != "" && (f.CA != "" || f.Cert != "") {
		if config.TLS, err = f.loadTLS(); err != nil {
			return nil, err
		}
	}
	return cluster.Connect(config)
}

func (f natsFlags) loadTLS() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.CA != "" {
		text, err := readKeyFile(f.CA)
		if err != nil {
			return nil, fmt.Errorf("--nats-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("--nats-ca: %s has no certificate in PEM", f.CA)
		}
	}
	if f.Cert != "" {
		if _, err := f.clientCertificate(nil); err != nil {
			return nil, err
		}
		config.GetClientCertificate = f.clientCertificate
	}
	return config, nil
}

// clientCertificate reads the files at each handshake, so that a renewal needs no restart.
func (f natsFlags) clientCertificate(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	chain, chainErr := readKeyFile(f.Cert)
	key, keyErr := readKeyFile(f.Key)
	certificate, err := tls.X509KeyPair(chain, key)
	if err := cmp.Or(chainErr, keyErr, err); err != nil {
		return nil, fmt.Errorf("--nats-cert and --nats-key: %w", err)
	}
	return &certificate, nil
}

// readKeyFile returns the text of a file of keys or certificates, however an editor has saved it.
func readKeyFile(path string) ([]byte, error) {
	const limit = 4 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	if len(text) > limit {
		return nil, fmt.Errorf("%s is over 4 MiB, which is too large for keys", path)
	}
	return text, err
}
