package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"
)

// NATS describes the server. The zero value is a good one.
type NATS struct {
	_ [0]func()

	// Address is a loopback address and a port, such as "127.0.0.1:4222". Empty means a free port.
	// The server asks for no credentials, so a cluster of several machines needs a NATS of its own.
	Address string
	// Dir is where it keeps its files, each write of which is synced. Empty means a
	// temporary folder, which is removed when it stops.
	Dir string
	// Logger gets the server's warnings and errors. The zero value logs nothing.
	Logger zerolog.Logger
}

// Start returns once the server takes connections. The caller must call stop.
func (n NATS) Start() (url string, stop func(), err error) {
	address, err := netip.ParseAddrPort(cmp.Or(n.Address, "127.0.0.1:0"))
	if err != nil || !address.Addr().IsLoopback() {
		return "", nil, fmt.Errorf("embedded: Address is %q; use one on loopback, such as 127.0.0.1:4222, or run a NATS with TLS and credentials", n.Address)
	}
	dir, removeDir := n.Dir, func() {}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "repgraph-nats-"); err != nil {
			return "", nil, fmt.Errorf("embedded: %w", err)
		}
		removeDir = func() { _ = os.RemoveAll(dir) }
	}
	s, err := run(n.Logger, &server.Options{
		Host: address.Addr().String(), Port: cmp.Or(int(address.Port()), server.RANDOM_PORT), NoSigs: true,
		NoFastProducerStall: true, JetStream: true, StoreDir: dir, SyncAlways: true,
	})
	if err != nil {
		removeDir()
		return "", nil, fmt.Errorf("embedded: NATS did not start: %w", err)
	}
	return s.ClientURL(), sync.OnceFunc(func() {
		shutDown(s)
		removeDir()
	}), nil
}

func run(logger zerolog.Logger, options *server.Options) (*server.Server, error) {
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	log := &serverLog{logger: logger, fatal: make(chan error, 1)}
	s.SetLogger(log, false, false)
	s.Start() // which returns once it listens, or has failed to
	select {
	case err = <-log.fatal:
	default:
		if s.ReadyForConnections(10 * time.Second) {
			return s, nil
		}
		err = errors.New("it takes no connections")
	}
	shutDown(s)
	return nil, err
}

func shutDown(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

// serverLog is a [server.Logger]. It is the only way in which a server says why it did not start.
type serverLog struct {
	logger zerolog.Logger
	fatal  chan error // the first
}

func (l *serverLog) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}

func (l *serverLog) Errorf(format string, args ...any) {
	l.logger.Error().Msgf("NATS: "+format, args...)
}
func (l *serverLog) Warnf(format string, args ...any) { l.logger.Warn().Msgf("NATS: "+format, args...) }
func (*serverLog) Noticef(string, ...any)             {}
func (*serverLog) Debugf(string, ...any)              {}
func (*serverLog) Tracef(string, ...any)              {}
