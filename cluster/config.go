package cluster

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
)

// Config says how to reach a cluster. Printed, logged or written as JSON, it hides its secrets.
//
// NATS carries every field of every actor. So beyond loopback the link must have TLS, by a
// tls:// URL or the TLS field, and credentials: a user and a password in the URL, a Token, a
// CredentialsFile, or a client certificate.
type Config struct {
	_ [0]func()

	// URL is that of NATS, such as "tls://nats.example.com:4222", or several with commas between.
	URL string
	// Embedded is started if there is no URL, and stops when the cluster is closed.
	Embedded Embedded
	// World keeps this cluster apart from others on the same NATS. It has up to 64
	// letters, digits, dashes and underscores. Empty means "default".
	World string
	// Name is how this process is listed in a [Status]. Empty means the machine's name.
	Name string

	// TLS has the authorities to trust, and any client certificate. Nil trusts the system's.
	TLS *tls.Config
	// Token is NATS's authorization token.
	Token string
	// CredentialsFile is a NATS .creds file, with a user's JWT and seed.
	CredentialsFile string

	// Logger hears of the link to NATS, and of all that a gateway's server would log.
	// With the zero value, warnings and errors go to standard error.
	Logger zerolog.Logger
}

// Embedded is a NATS server that runs in this process. Package embedded has one.
type Embedded interface {
	Start() (url string, stop func(), err error)
}

// shown is what may be seen of a config.
func (c Config) shown() any {
	type config struct{ URL, World, Name, Token, CredentialsFile string }
	shown := config{World: c.World, Name: c.Name, CredentialsFile: c.CredentialsFile}
	if c.Token != "" {
		shown.Token = "(hidden)"
	}
	if servers, err := parseURLs(c.URL); err == nil {
		shown.URL = servers.String()
	} else if c.URL != "" {
		shown.URL = "(hidden)"
	}
	return shown
}

// Format implements [fmt.Formatter].
func (c Config) Format(f fmt.State, verb rune) { fmt.Fprintf(f, fmt.FormatString(f, verb), c.shown()) }

// MarshalJSON implements [json.Marshaler].
func (c Config) MarshalJSON() ([]byte, error) { return json.Marshal(c.shown()) }

var worldName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

const maxName = 255

// complete checks the settings, and fills in their defaults.
func (c *Config) complete() error {
	c.World = cmp.Or(c.World, "default")
	if c.Name == "" {
		c.Name, _ = os.Hostname() // a process also has an ID
	}
	switch {
	case !worldName.MatchString(c.World):
		return fmt.Errorf("the world's name is %.80q; use up to 64 letters, digits, dashes and underscores", c.World)
	case len(c.Name) > maxName:
		return fmt.Errorf("the process's name has %d bytes; use up to %d", len(c.Name), maxName)
	case c.URL == "" && c.Embedded == nil:
		return errors.New("there is no NATS to use; give its URL, or set Embedded to embedded.NATS{}")
	}
	return nil
}

func (c Config) logger() zerolog.Logger {
	if !reflect.ValueOf(c.Logger).IsZero() {
		return c.Logger
	}
	console := zerolog.ConsoleWriter{Out: os.Stderr, NoColor: true, TimeFormat: time.DateTime}
	return zerolog.New(console).Level(zerolog.WarnLevel).With().Timestamp().Logger()
}

// natsURLs are the servers to try, with any credentials.
type natsURLs []*url.URL

// parseURLs quotes none of its text in an error, as a password may be anywhere in one that is malformed.
func parseURLs(text string) (servers natsURLs, err error) {
	for one := range strings.SplitSeq(text, ",") {
		one = strings.TrimSpace(one)
		if !strings.Contains(one, "://") {
			one = "nats://" + one
		}
		u, err := url.Parse(one)
		isValid := err == nil && u.Hostname() != "" && (u.Scheme == "nats" || u.Scheme == "tls")
		// Punctuation in a password makes a path, a query or a second URL of its rest, and a host of its start.
		if !isValid || len(u.Path) > 1 || u.RawQuery != "" || u.Fragment != "" || u.User != nil && len(servers) > 0 && servers[0].User == nil {
			return nil, errors.New("the URL of NATS is malformed; use nats://HOST:PORT or tls://USER:PASSWORD@HOST:PORT, with any punctuation in the password percent-encoded")
		}
		servers = append(servers, u)
	}
	return servers, nil
}

// String leaves out the credentials.
func (servers natsURLs) String() string {
	var texts []string
	for _, u := range servers {
		texts = append(texts, u.Scheme+"://"+u.Host)
	}
	return strings.Join(texts, ",")
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// natsOptions returns those of every connection, or says why the link would not be safe.
func (c Config) natsOptions(servers natsURLs) (nats.Options, error) {
	o := nats.GetDefaultOptions()
	o.Token, o.TLSConfig, o.Secure = c.Token, c.TLS, c.TLS != nil
	if c.CredentialsFile != "" {
		if err := nats.UserCredentials(c.CredentialsFile)(&o); err != nil {
			return o, fmt.Errorf("the credentials file: %w", err)
		}
	}
	hasCredentials := c.Token != "" || c.CredentialsFile != "" || c.TLS != nil && (len(c.TLS.Certificates) > 0 || c.TLS.GetClientCertificate != nil)
	for _, u := range servers {
		o.Servers, o.Secure = append(o.Servers, u.String()), o.Secure || u.Scheme == "tls"
	}
	for _, u := range servers {
		var lacks string
		switch {
		case !o.Secure:
			lacks = "TLS; use a tls:// URL, and credentials"
		case c.TLS != nil && c.TLS.InsecureSkipVerify && c.TLS.VerifyConnection == nil && c.TLS.VerifyPeerCertificate == nil:
			lacks = "a check of its certificate; name its authority in place of InsecureSkipVerify"
		case !hasCredentials && u.User.Username() == "":
			lacks = "credentials; give a user and a password, a token, a credentials file or a client certificate"
		default:
			continue
		}
		if !isLoopback(u.Hostname()) {
			return o, fmt.Errorf("NATS at %s is beyond loopback and would carry the world's secrets, so it needs %s", u.Host, lacks)
		}
		o.IgnoreDiscoveredServers = true // they could be anywhere
	}

	o.InboxPrefix = c.subjectPrefix() + "reply"
	o.NoEcho = true
	// A message that cannot go now is of no use later, and the link is never given up.
	o.ReconnectBufSize, o.MaxReconnect, o.IgnoreAuthErrorAbort = -1, -1, true
	o.ReconnectWait, o.ReconnectJitterTLS = 200*time.Millisecond, 200*time.Millisecond
	// A node that has gone silent is left well before a game server and a gateway give each other up.
	o.PingInterval, o.MaxPingsOut = time.Second, 2
	o.FlusherTimeout, o.ReconnectOnFlusherError = 3*time.Second, true
	o.Timeout = 5 * time.Second // for a handshake, which is slow when all processes dial at once
	o.NoCallbacksAfterClientClose = true
	return o, nil
}

// subjectPrefix begins all of a world's subjects, so that NATS can confine a user to them.
func (c Config) subjectPrefix() string { return "repgraph." + c.World + "." }
