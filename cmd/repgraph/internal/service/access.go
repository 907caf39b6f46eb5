package service

import (
	"context"
	"strings"

	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
)

// admit checks a call's token before any of its messages is read. Health checks
// need none, as probes often cannot send one.
func (s *Service) admit(ctx context.Context, call *tap.Info) (context.Context, error) {
	switch call.FullMethodName {
	case healthpb.Health_Check_FullMethodName, healthpb.Health_List_FullMethodName, healthpb.Health_Watch_FullMethodName:
		return ctx, nil
	}
	if !s.token.Admits(cell(call.Header.Get("authorization"), 0)) {
		return nil, status.Error(codes.Unauthenticated, `the token is missing or wrong; send the metadata "authorization: Bearer TOKEN"`)
	}
	if strings.HasPrefix(call.FullMethodName, "/grpc.reflection.") {
		return s.untilStop(ctx), nil // a tool may leave this stream open for as long as it runs
	}
	return ctx, nil
}

// untilStop returns a context that also ends when the service begins to stop.
func (s *Service) untilStop(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		select {
		case <-ctx.Done():
		case <-s.stopping:
		}
	}()
	return ctx
}
