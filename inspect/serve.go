package inspect

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

// Listen opens a TCP address for [Handler.Serve]. It refuses one beyond loopback
// unless the handler has a token.
func (h *Handler) Listen(address string) (net.Listener, error) {
	at, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("inspect: %w; use an address such as 127.0.0.1:7070", err)
	}
	if !h.guard.token.Required() && !at.IP.IsLoopback() {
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
		BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: slowClient, WriteTimeout: h.config.Timeout + slowClient, MaxHeaderBytes: 64 << 10,
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
