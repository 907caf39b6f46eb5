package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service"
	"github.com/repgraph/repgraph/policy"
)

type serveCommand struct {
	Policy    string        `env:"REPGRAPH_POLICY" required:"" placeholder:"FILE" help:"The policy of every world. It is reloaded when it changes."`
	Listen    string        `env:"REPGRAPH_LISTEN" default:"127.0.0.1:7470" help:"Where to serve gRPC: HOST:PORT or unix:PATH."`
	HTTP      string        `env:"REPGRAPH_HTTP" name:"http" placeholder:"ADDRESS" help:"Where to serve the inspector, /metrics, /healthz and /readyz. By default, nowhere."`
	HTTPHosts []string      `env:"REPGRAPH_HTTP_HOSTS" name:"http-hosts" placeholder:"NAME" help:"Names by which those may be reached, besides localhost and IP addresses."`
	Workers   int           `env:"REPGRAPH_WORKERS" help:"Goroutines that plan one world's frame. By default, half the processors."`
	Grace     time.Duration `env:"REPGRAPH_GRACE" default:"5s" help:"How long a stop waits for games to read their last plans."`

	TLSCert    string `env:"REPGRAPH_TLS_CERT" group:"Access" name:"tls-cert" placeholder:"FILE" help:"The certificate chain, in PEM."`
	TLSKey     string `env:"REPGRAPH_TLS_KEY" group:"Access" name:"tls-key" placeholder:"FILE" help:"Its private key, in PEM."`
	TokenFile  string `env:"REPGRAPH_TOKEN_FILE" group:"Access" placeholder:"FILE" help:"A file with the token that callers must show."`
	Token      string `env:"REPGRAPH_TOKEN" group:"Access" help:"The token itself. Prefer the variable, as other users can read a command line."`
	SocketMode string `env:"REPGRAPH_SOCKET_MODE" group:"Access" placeholder:"MODE" help:"The permissions of a Unix socket, in octal. By default 666, so that its directory decides who may connect."`

	MaxWorlds       int `env:"REPGRAPH_MAX_WORLDS" group:"Limits" placeholder:"N" help:"Worlds open at once. By default, 256."`
	MaxActors       int `env:"REPGRAPH_MAX_ACTORS" group:"Limits" placeholder:"N" help:"Actors in a world. By default, 4,000,000."`
	MaxConnections  int `env:"REPGRAPH_MAX_CONNECTIONS" group:"Limits" placeholder:"N" help:"Connections in a world. By default, 65,536."`
	MaxChannels     int `env:"REPGRAPH_MAX_CHANNELS" group:"Limits" placeholder:"N" help:"Actors held or awaited, summed over a world's connections. By default, 50,000,000."`
	MaxMessageBytes int `env:"REPGRAPH_MAX_MESSAGE_BYTES" group:"Limits" placeholder:"N" help:"The size of a request. By default, 32 MiB."`
}

func (serveCommand) Help() string {
	return `Each gRPC stream is one world: the game sends a batch for each frame, and gets
back what enters, updates and leaves for each of its connections. An address that
other machines can reach needs TLS and a token. With --json, logs are JSON too.

Example:

  repgraph serve --policy game.yaml --listen unix:/tmp/repgraph.sock --http 127.0.0.1:7471`
}

func (c serveCommand) Validate() error {
	const maxWorkers = 1024
	limits := []int{c.MaxWorlds, c.MaxActors, c.MaxConnections, c.MaxChannels, c.MaxMessageBytes}
	for i, name := range []string{"worlds", "actors", "connections", "channels", "message-bytes"} {
		if limits[i] < 0 || limits[i] > math.MaxInt32 {
			return fmt.Errorf("--max-%s is %d; use 1 to %d, or 0 for its default", name, limits[i], math.MaxInt32)
		}
	}
	if _, err := c.socketMode(); err != nil {
		return err
	}
	switch {
	case c.Workers < 0 || c.Workers > maxWorkers:
		return fmt.Errorf("--workers is %d; use 1 to %d, or 0 for its default", c.Workers, maxWorkers)
	case c.Grace < 0:
		return fmt.Errorf("--grace is %v; use 0 or more", c.Grace)
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("give both --tls-cert and --tls-key, or neither")
	case c.Token != "" && c.TokenFile != "":
		return errors.New("give --token or --token-file, not both")
	}
	return nil
}

// socketMode returns zero for the default.
func (c serveCommand) socketMode() (fs.FileMode, error) {
	if c.SocketMode == "" {
		return 0, nil
	}
	const permissionBits = 9
	mode, err := strconv.ParseUint(c.SocketMode, 8, permissionBits)
	if err != nil || mode&0o222 == 0 {
		return 0, fmt.Errorf("--socket-mode is %q; use octal permissions that let someone write, such as 660", c.SocketMode)
	}
	return fs.FileMode(mode), nil
}

func (c serveCommand) Run(ctx context.Context, out *console) error {
	config, err := c.config(out)
	if err != nil {
		return err
	}
	s, err := service.New(config)
	if err != nil {
		return err
	}
	calls, err := s.Listen(c.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer calls.Close()
	addresses := map[string]any{"address": service.Address(calls)}
	var web net.Listener
	if c.HTTP != "" {
		web, err = s.Listen(c.HTTP)
		if err != nil {
			return fmt.Errorf("--http: %w", err)
		}
		addresses["http"] = service.Address(web)
	}
	out.result(addresses, nil)
	config.Logger.Info().Fields(addresses).Bool("tls", config.TLS != nil).Msg("listening")

	ctx, stop := context.WithCancel(ctx)
	var others sync.WaitGroup
	var webErr error
	others.Go(func() { s.WatchPolicy(ctx, c.Policy) })
	if web != nil {
		others.Go(func() { webErr = s.ServeWeb(ctx, web); stop() })
	}
	err = s.Serve(ctx, calls)
	stop()
	others.Wait()
	config.Logger.Info().Msg("stopped")
	return errors.Join(err, webErr)
}

// config reads the files that the flags name.
func (c serveCommand) config(out *console) (config service.Config, err error) {
	config = service.Config{
		Limits: service.Limits{
			Worlds: c.MaxWorlds, Actors: c.MaxActors, Connections: c.MaxConnections, Channels: c.MaxChannels, MessageBytes: c.MaxMessageBytes,
		},
		Workers: c.Workers, Token: c.Token, Hosts: c.HTTPHosts, Grace: c.Grace,
		Logger: out.logger(zerolog.ConsoleWriter{TimeFormat: time.TimeOnly}),
	}
	config.SocketMode, err = c.socketMode()
	if err != nil {
		return config, err
	}
	if c.TokenFile != "" {
		text, err := os.ReadFile(c.TokenFile)
		if err != nil {
			return config, fmt.Errorf("--token-file: %w", err)
		}
		config.Token = strings.TrimSpace(string(text))
		if config.Token == "" {
			return config, fmt.Errorf("--token-file: %s is empty; fill it with `openssl rand -hex 16`", c.TokenFile)
		}
	}
	if c.TLSCert != "" {
		config.TLS, err = service.LoadTLS(c.TLSCert, c.TLSKey, config.Logger)
		if err != nil {
			return config, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	config.Policy, err = policy.Load(c.Policy)
	return config, err
}
