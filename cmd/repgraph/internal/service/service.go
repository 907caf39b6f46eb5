package service

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/internal/bearer"
	"github.com/repgraph/repgraph/internal/redact"
	"github.com/repgraph/repgraph/policy"
)

// Config describes a [Service].
type Config struct {
	// Policy is the one that worlds start with. It is required.
	Policy *policy.Policy
	Limits Limits
	// Workers is how many goroutines plan one world's frame. Zero means half the
	// processors, so that a heavy world leaves some for the others.
	Workers int
	// TLS secures every listener. Nil means plain text.
	TLS *tls.Config
	// Token, of at least 16 bytes, is what callers must show. Empty means that
	// anyone may call, and that the inspector has a random one, whose link is logged.
	Token string
	// SocketMode is the permissions of a Unix socket. Zero means 0666, which leaves
	// it to the socket's directory to keep users out.
	SocketMode fs.FileMode
	// Hosts are the names by which the inspector and the metrics may be reached,
	// besides localhost and IP addresses.
	Hosts []string
	// Grace is how long a stop waits for games to read their last plans. Zero
	// means not at all.
	Grace time.Duration
	// Logger gets what happens to worlds and policies. The zero value is silent.
	Logger zerolog.Logger
}

// Format implements [fmt.Formatter], and hides the token.
func (c Config) Format(f fmt.State, verb rune) { redact.Print(f, verb, c.redacted()) }

// MarshalJSON hides it from structured logs.
func (c Config) MarshalJSON() ([]byte, error) { return json.Marshal(c.redacted()) }

func (c Config) redacted() any {
	type fields Config // without those methods
	c.Token = redact.Text(c.Token)
	return fields(c)
}

// A Service runs worlds for the games that call it.
type Service struct {
	pb.UnimplementedRelevancyServer
	config   Config
	token    bearer.Token
	policy   atomic.Pointer[policy.Policy]
	sessions sessions
	refusals *prometheus.CounterVec
	stopping chan struct{}
	streams  sync.WaitGroup
}

// New returns a service with no worlds.
func New(config Config) (*Service, error) {
	config.Limits = config.Limits.Resolved()
	if config.Workers == 0 {
		config.Workers = max(1, runtime.GOMAXPROCS(0)/2)
	}
	token, err := bearer.Parse(config.Token)
	if err != nil {
		return nil, err
	}
	s := &Service{config: config, token: token, stopping: make(chan struct{})}
	s.sessions.limit, s.sessions.byName = config.Limits.Worlds, map[string]*session{}
	if err := errors.Join(s.SetPolicy(config.Policy), s.mountInspector()); err != nil {
		return nil, err
	}
	return s, nil
}

// Format implements [fmt.Formatter], since fmt would otherwise print the token that it holds.
func (s *Service) Format(f fmt.State, verb rune) { s.config.Format(f, verb) }

// SetPolicy has each world follow a policy from its next batch on. It refuses
// one that needs Go code.
func (s *Service) SetPolicy(p *policy.Policy) error {
	if _, err := p.Build(); err != nil {
		return err
	}
	s.policy.Store(p)
	return nil
}

// Serve answers gRPC calls until ctx ends. It then answers the batches that it
// has begun, ends every stream, and returns nil. It is called once.
func (s *Service) Serve(ctx context.Context, l net.Listener) error {
	server := grpc.NewServer(s.options()...)
	pb.RegisterRelevancyServer(server, s)
	healthpb.RegisterHealthServer(server, health{service: s})
	reflection.Register(server)

	served := make(chan error, 1)
	go func() { served <- server.Serve(l) }()
	select {
	case <-ctx.Done():
	case err := <-served:
		served <- err
	}
	close(s.stopping)
	impatience := time.AfterFunc(s.config.Grace, server.Stop)
	defer impatience.Stop()
	server.GracefulStop()
	s.streams.Wait()
	if err := <-served; !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

func (s *Service) options() []grpc.ServerOption {
	const (
		window     = 4 << 20 // a frame's batch goes without waiting for credit
		bufferSize = 256 << 10
		otherCalls = 64 // beside the worlds, on one network connection
	)
	options := []grpc.ServerOption{
		grpc.ForceServerCodecV2(newMergingCodec()),
		grpc.InTapHandle(s.admit),
		grpc.WaitForHandlers(true),
		grpc.MaxRecvMsgSize(s.config.Limits.MessageBytes),
		grpc.MaxConcurrentStreams(uint32(min(s.config.Limits.Worlds, math.MaxInt32-otherCalls) + otherCalls)),
		grpc.StaticStreamWindowSize(window),
		grpc.StaticConnWindowSize(window),
		grpc.ReadBufferSize(bufferSize),
		grpc.WriteBufferSize(bufferSize),
		grpc.ConnectionTimeout(openTimeout),
		// Pings find the games whose machines have vanished, and so free their worlds.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: 5 * time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if s.config.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.config.TLS)))
	}
	return options
}
