package inspect

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/rs/zerolog"
)

// Listen opens a TCP address for [Handler.Serve]. It refuses one beyond loopback
// unless [Config.Token] is set.
func (h *Handler) Listen(address string) (net.Listener, error) {
	at, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("inspect: %w; use an address such as 127.0.0.1:7070", err)
	}
	if h.guard.tokenIsMade && !at.IP.IsLoopback() {
		return nil, fmt.Errorf("inspect: other machines could reach %s; listen on 127.0.0.1:%d, or set a token", address, at.Port)
	}
	listener, err := net.Listen("tcp", at.String())
	if err != nil {
		return nil, fmt.Errorf("inspect: %w", err)
	}
	return listener, nil
}

// Serve answers on a listener, which it closes, until ctx ends. It then returns
// nil. It is for a program that has no HTTP server of its own.
func (h *Handler) Serve(ctx context.Context, listener net.Listener) error {
	const slowClient = 30 * time.Second
	server := &http.Server{
		Handler:     h,
		ErrorLog:    newErrorLog(h.config.Logger),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: slowClient, WriteTimeout: h.config.Timeout + slowClient, MaxHeaderBytes: 64 << 10,
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	h.announce(pageAt(listener.Addr()))
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// newErrorLog turns the lines that net/http would print into warnings. Anyone who
// can connect can cause them, so they are limited.
func newErrorLog(logger zerolog.Logger) *log.Logger {
	if reflect.ValueOf(logger).IsZero() {
		logger = zerolog.New(zerolog.ConsoleWriter{Out: os.Stderr, NoColor: true}).With().Timestamp().Logger()
	}
	limited := logger.Sample(&zerolog.BurstSampler{Burst: 20, Period: 10 * time.Second})
	return log.New(warningWriter{limited}, "", 0)
}

type warningWriter struct{ logger zerolog.Logger }

func (w warningWriter) Write(line []byte) (int, error) {
	w.logger.Warn().Str("error", strings.TrimSpace(string(line))).Msg("HTTP connection failed")
	return len(line), nil
}
