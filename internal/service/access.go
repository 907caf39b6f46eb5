package service

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"strings"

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
	scheme, token, _ := strings.Cut(cell(call.Header.Get("authorization"), 0), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	if !s.accepts(token) {
		return nil, status.Error(codes.Unauthenticated, `the token is missing or wrong; send the metadata "authorization: Bearer TOKEN"`)
	}
	return ctx, nil
}

// accepts compares hashes, so that its time tells nothing of the token.
func (s *Service) accepts(token string) bool {
	got, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.config.Token))
	return s.config.Token == "" || subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
