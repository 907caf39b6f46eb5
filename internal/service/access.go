package service

import (
	"context"

	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
)

// admit checks a call's token before any of its messages is read. A health check
// needs none, as probes often cannot send one.
func (s *Service) admit(ctx context.Context, call *tap.Info) (context.Context, error) {
	if call.FullMethodName == healthpb.Health_Check_FullMethodName {
		return ctx, nil
	}
	if !s.token.Admits(cell(call.Header.Get("authorization"), 0)) {
		return nil, status.Error(codes.Unauthenticated, `the token is missing or wrong; send the metadata "authorization: Bearer TOKEN"`)
	}
	return ctx, nil
}
