package main

import (
	"context"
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
	Loss      float64       `placeholder:"F" help:"The share of packets lost each way, from 0 to 1."`
	Latency   time.Duration `placeholder:"D" help:"The delay each way, such as 100ms."`
	Jitter    time.Duration `placeholder:"D" help:"The most that is added to that at random."`
	Seed      uint64        `default:"1" help:"Decides the script's random numbers and the link's faults."`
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
			tokens = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
			if len(tokens) != 1 && len(tokens) < c.Bots {
				return fmt.Errorf("%s has %d tokens for %d bots; give one for each, or one for all", c.Tokens, len(tokens), c.Bots)
			}
			return nil
		}),
	)
	var sockets udp.Pool
	config.Dial = func(ctx context.Context, bot int) (netcore.Transport, error) {
		token := strings.TrimSpace(tokens[bot%len(tokens)])
		switch c.Transport {
		case "websocket":
			return websocket.Dial(ctx, c.Address, websocket.DialConfig{Token: token})
		case "webtransport":
			return webtransport.Dial(ctx, c.Address, webtransport.DialConfig{Token: token})
		}
		return sockets.Dial(ctx, c.Address, udp.DialConfig{Token: token, ServerKey: c.ServerKey})
	}
	return config, err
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
