package service

import (
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
)

func wantHealth(t *testing.T, got *healthpb.HealthCheckResponse, want healthpb.HealthCheckResponse_ServingStatus) {
	t.Helper()
	if got.GetStatus() != want {
		t.Errorf("got %v, want %v", got.GetStatus(), want)
	}
}

func TestNoHealthCallNeedsTheToken(t *testing.T) {
	r := start(t, Config{Token: "0123456789abcdef"})
	probe, whole := healthpb.NewHealthClient(r.conn), new(healthpb.HealthCheckRequest)
	wantHealth(t, must(probe.Check(t.Context(), whole)), healthpb.HealthCheckResponse_SERVING)
	wantHealth(t, must(must(probe.Watch(t.Context(), whole)).Recv()), healthpb.HealthCheckResponse_SERVING)
	wantHealth(t, must(probe.List(t.Context(), new(healthpb.HealthListRequest))).Statuses["repgraph.v1.Relevancy"], healthpb.HealthCheckResponse_SERVING)

	other := &healthpb.HealthCheckRequest{Service: "other"}
	wantHealth(t, must(must(probe.Watch(t.Context(), other)).Recv()), healthpb.HealthCheckResponse_SERVICE_UNKNOWN)
	_, err := probe.Check(t.Context(), other)
	wantStatus(t, err, codes.NotFound, "no such service")
	_, err = must(reflectionpb.NewServerReflectionClient(r.conn).ServerReflectionInfo(t.Context())).Recv()
	wantStatus(t, err, codes.Unauthenticated, "token")
}

func TestAnOpenWatchHearsOfAStopAndDoesNotDelayIt(t *testing.T) {
	r := start(t, Config{Grace: time.Hour})
	watch := must(healthpb.NewHealthClient(r.conn).Watch(t.Context(), new(healthpb.HealthCheckRequest)))
	wantHealth(t, must(watch.Recv()), healthpb.HealthCheckResponse_SERVING)
	r.stop()
	wantHealth(t, must(watch.Recv()), healthpb.HealthCheckResponse_NOT_SERVING)
	_, err := watch.Recv()
	wantStatus(t, err, codes.Unavailable, "stopping")
}

func TestAnOpenReflectionStreamDoesNotDelayAStop(t *testing.T) {
	r := start(t, Config{Grace: time.Hour})
	stream := must(reflectionpb.NewServerReflectionClient(r.conn).ServerReflectionInfo(t.Context()))
	must(0, stream.Send(&reflectionpb.ServerReflectionRequest{MessageRequest: new(reflectionpb.ServerReflectionRequest_ListServices)}))
	must(stream.Recv())
	r.stop()
	_, err := stream.Recv()
	wantStatus(t, err, codes.Canceled, "")
}
