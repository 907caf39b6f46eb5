package service

import (
	"context"

	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
)

// health answers gRPC health checks. gRPC's own server would hold up a stop with
// each open Watch, and keep for ever each name that a caller with no token watches.
type health struct {
	healthpb.UnimplementedHealthServer
	service *Service
}

// statuses has the empty name, which means the whole server, and the service's.
func (h health) statuses() map[string]*healthpb.HealthCheckResponse {
	response := &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_SERVING}
	if !h.service.ready() {
		response.Status = healthpb.HealthCheckResponse_NOT_SERVING
	}
	return map[string]*healthpb.HealthCheckResponse{"": response, pb.Relevancy_ServiceDesc.ServiceName: response}
}

func (h health) Check(_ context.Context, request *healthpb.HealthCheckRequest) (*healthpb.HealthCheckResponse, error) {
	response, known := h.statuses()[request.Service]
	if !known {
		return nil, status.Errorf(codes.NotFound, "there is no such service; name none, or %s", pb.Relevancy_ServiceDesc.ServiceName)
	}
	return response, nil
}

func (h health) List(context.Context, *healthpb.HealthListRequest) (*healthpb.HealthListResponse, error) {
	return &healthpb.HealthListResponse{Statuses: h.statuses()}, nil
}

func (h health) Watch(request *healthpb.HealthCheckRequest, watcher healthpb.Health_WatchServer) error {
	first, known := h.statuses()[request.Service]
	if !known {
		first = &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_SERVICE_UNKNOWN}
	}
	if err := watcher.Send(first); err != nil {
		return err
	}
	select {
	case <-watcher.Context().Done():
		return watcher.Context().Err()
	case <-h.service.stopping:
	}
	if first.Status == healthpb.HealthCheckResponse_SERVING {
		if err := watcher.Send(&healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_NOT_SERVING}); err != nil {
			return err
		}
	}
	return status.Error(codes.Unavailable, "the service is stopping")
}
