package main

import (
	"context"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/loadtest"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/netcore/webtransport"
)

type loadtestCommand struct {
	Address   string        `arg:"" help:"Your server, as HOST:PORT, or as a URL for the other two transports."`
	Transport string        `enum:"udp,websocket,webtransport" default:"udp" help:"One of udp, websocket and webtransport."`
	Bots      int           `default:"100" help:"How many join."`
	JoinRate  int           `default:"40" help:"How many dial each second."`
	Duration  time.Duration `default:"30s" help:"How long they play after the last has dialled."`
	Script    string        `placeholder:"FILE" help:"The commands that each sends."`
	Schema    string        `placeholder:"FILE" help:"What json.Marshal(schema) wrote. By default, the server is asked."`
	Tokens    string        `placeholder:"FILE" help:"A token on each line: one for each bot, or one for all."`
	ServerKey udp.PublicKey `placeholder:"HEX" help:"The server's public key for UDP. Tokens need it beyond loopback."`

	CertificateHash   certificateHash `placeholder:"HEX" help:"The hash of the server's certificate for WebTransport, if it has signed that itself."`
	InsecureSendToken bool            `help:"Send tokens beyond loopback with no --server-key, or over plain ws."`

	Loss    float64       `placeholder:"F" help:"The share of packets lost each way, from 0 to 1."`
	Latency time.Duration `placeholder:"D" help:"The delay each way, such as 100ms."`
	Jitter  time.Duration `placeholder:"D" help:"The most that is added to that at random."`
	Seed    uint64        `default:"1" help:"Decides the script's random numbers and the link's faults."`
}

type certificateHash webtransport.CertificateHash

func (h *certificateHash) UnmarshalText(text []byte) error {
	raw, err := hex.AppendDecode(nil, text)
	if err != nil || len(raw) != len(h) {
		return errors.New("give the 64 hexadecimal digits of the listener's CertificateHash")
	}
	*h = certificateHash(raw)
	return nil
}

func (loadtestCommand) Help() string {
	return `It needs none of the game's code. The exit status is 1 unless every bot joined and stayed. A script has lines such as:

  after 1s Chat {"Text": "hello"}
  every 2s Steer {"Turn": random(-1.0, 1.0)}

Example:

  repgraph loadtest 127.0.0.1:7777 --bots 1000 --script bots.txt --loss 0.02`
}

func (c loadtestCommand) conditions() netcore.Conditions {
	return netcore.Conditions{Loss: c.Loss, Latency: c.Latency, Jitter: c.Jitter}
}

func (c loadtestCommand) Validate() error {
	switch {
	case c.Bots < 1 || c.Bots > loadtest.MaxBots:
		return fmt.Errorf("--bots is %d; use 1 to %d", c.Bots, loadtest.MaxBots)
	case c.JoinRate < 1 || c.Duration <= 0:
		return errors.New("--join-rate and --duration must be above zero")
	case c.Transport == "udp" && strings.Contains(c.Address, "://"):
		return errors.New("a URL needs --transport websocket or --transport webtransport")
	case c.Transport != "udp" && c.ServerKey != udp.PublicKey{}:
		return errors.New("--server-key is only for UDP")
	case c.Transport != "webtransport" && c.CertificateHash != certificateHash{}:
		return errors.New("--certificate-hash is only for WebTransport")
	}
	return c.conditions().Validate()
}

func (c loadtestCommand) Run(ctx context.Context, out *console) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	config.Progress = func(r loadtest.Report) { fmt.Fprintln(out.messages(zerolog.InfoLevel), r.Summary()) }
	report, err := loadtest.Run(ctx, config)
	if err != nil {
		return err
	}
	out.result(report, func(w io.Writer) { fmt.Fprint(w, report) })
	if stayed := report.Joined - report.Dropped; stayed < report.Bots {
		return fmt.Errorf("only %d of %d bots joined and stayed", stayed, report.Bots)
	}
	return nil
}

func (c loadtestCommand) config() (loadtest.Config, error) {
	config := loadtest.Config{Bots: c.Bots, JoinRate: c.JoinRate, Duration: c.Duration, Conditions: c.conditions(), Seed: c.Seed}
	tokens := []string{""}
	err := errors.Join(
		parseIfGiven(c.Script, func(text []byte) (err error) {
			config.Script, err = loadtest.ParseScript(c.Script, text)
			return err
		}),
		parseIfGiven(c.Schema, func(text []byte) (err error) {
			if config.Schema, err = loadtest.ParseSchema(text); err != nil {
				return fmt.Errorf("%s: %w", c.Schema, err)
			}
			return nil
		}),
		parseIfGiven(c.Tokens, func(text []byte) error {
			tokens = nonBlankLines(string(text))
			if len(tokens) != 1 && len(tokens) < c.Bots {
				return fmt.Errorf("%s has %d tokens for %d bots; give one for each, or one for all", c.Tokens, len(tokens), c.Bots)
			}
			return nil
		}),
	)
	sockets := new(udp.Pool)
	config.Dial = func(ctx context.Context, bot int) (netcore.Transport, error) {
		return c.dial(ctx, sockets, tokens[bot%len(tokens)])
	}
	return config, err
}

func (c loadtestCommand) dial(ctx context.Context, sockets *udp.Pool, token string) (netcore.Transport, error) {
	switch c.Transport {
	case "udp":
		return sockets.Dial(ctx, c.Address, udp.DialConfig{Token: token, ServerKey: c.ServerKey, InsecureSendToken: c.InsecureSendToken})
	case "websocket":
		return websocket.Dial(ctx, c.Address, websocket.DialConfig{Token: token, InsecureSendToken: c.InsecureSendToken})
	}
	client, err := webtransport.Dial(ctx, c.Address, webtransport.DialConfig{Token: token, CertificateHash: webtransport.CertificateHash(c.CertificateHash)})
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, fmt.Errorf("%w; if the server has signed its certificate itself, give --certificate-hash", err)
	}
	return client, err
}

// nonBlankLines returns those of a text, without the space around them.
func nonBlankLines(text string) (lines []string) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func parseIfGiven(path string, parse func(text []byte) error) error {
	if path == "" {
		return nil
	}
	text, err := readDescription(path)
	if err != nil {
		return err
	}
	return parse(text)
}
