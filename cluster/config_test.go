package cluster

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// Nothing here dials.
func TestBeyondLoopbackNATSNeedsTLSAndCredentials(t *testing.T) {
	for _, c := range []struct {
		config Config
		lacks  string
	}{
		{Config{URL: "nats://127.0.0.1:4222, localhost:4223,nats://[::1]"}, ""},
		{Config{URL: "tls://user:password@nats.invalid"}, ""},
		{Config{URL: "tls://nats.invalid", Token: "token"}, ""},
		{Config{URL: "nats.invalid", TLS: &tls.Config{Certificates: make([]tls.Certificate, 1)}}, ""},
		{Config{URL: "nats://user:password@nats.invalid"}, "needs TLS"},
		{Config{URL: "127.0.0.1,nats.invalid"}, "needs TLS"},
		{Config{URL: "localhost.invalid"}, "needs TLS"},
		{Config{URL: "tls://nats.invalid"}, "needs credentials"},
		{Config{URL: "tls://user:password@a.invalid,tls://b.invalid"}, "b.invalid is beyond"},
		{Config{URL: "tls://user:password@nats.invalid", TLS: &tls.Config{InsecureSkipVerify: true}}, "its certificate"},
	} {
		_, err := c.config.natsOptions(must(parseURLs(c.config.URL)))
		if (err == nil) != (c.lacks == "") || err != nil && !strings.Contains(err.Error(), c.lacks) {
			t.Errorf("%s gave %v, want %q", c.config.URL, err, c.lacks)
		}
	}
}

func TestAPlainLinkDoesNotFollowNATSToOtherNodes(t *testing.T) {
	for url, follows := range map[string]bool{"nats://127.0.0.1": false, "tls://user:password@127.0.0.1": true} {
		if o := must(Config{}.natsOptions(must(parseURLs(url)))); o.IgnoreDiscoveredServers == follows {
			t.Errorf("%s should follow: %t", url, follows)
		}
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	for _, url := range []string{
		"tls://user:7777@host:1", "tls://7777@host", "user:7777@host", "nats://user:7777/a@host", "nats://user:7777?a@host",
		"nats://user:7777#a@host", "nats://user:7777,a@host", "nats://user:77 77%@host", "http://user:7777@host",
	} {
		config := Config{URL: url, Token: "7777"}
		servers, err := parseURLs(url)
		if err == nil {
			_, err = Config{}.natsOptions(servers)
		}
		shown := fmt.Sprintf("%v %+v %#v %s %s %v", config, &config, config, config, must(json.Marshal(config)), err)
		if strings.Contains(shown, "77") {
			t.Errorf("%s is shown as %s", url, shown)
		}
	}
}
