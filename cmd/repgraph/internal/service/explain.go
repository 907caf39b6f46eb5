package service

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

// Explain implements [pb.RelevancyServer].
func (s *Service) Explain(_ context.Context, r *pb.ExplainRequest) (e *pb.Explanation, err error) {
	session := s.sessions.find(r.World)
	if session == nil {
		return nil, status.Errorf(codes.NotFound, "there is no world %.256q; open it first", r.World)
	}
	session.visit(func() { e, err = session.world.explain(r.Actor, r.Connection) })
	return e, err
}

func (w *world) explain(actor actorID, conn connID) (*pb.Explanation, error) {
	if _, ok := w.actors[actor]; !ok {
		return nil, status.Errorf(codes.NotFound, "there is no actor %d", actor)
	}
	e, err := w.graph.Explain(w.actors[actor], w.conn(conn))
	if err != nil {
		return nil, status.Errorf(codes.NotFound, "there is no connection %d", conn)
	}
	// The protocol's enums are in the graph's order.
	answer := &pb.Explanation{
		Text:         e.Describe(fmt.Sprint("connection ", conn), func(a graph.Actor) string { return fmt.Sprint("actor ", w.idOf(a)) }),
		Relevant:     e.Relevant,
		Status:       pb.Explanation_STATUS_ABSENT + pb.Explanation_Status(e.Status),
		Veto:         pb.Explanation_Veto(e.Veto),
		Class:        e.Class,
		Dormancy:     pb.Dormancy_DORMANCY_AWAKE + pb.Dormancy(e.Dormancy),
		Distance:     e.Distance,
		CullDistance: e.Settings.CullDistance,
		PeriodFrames: uint32(e.Settings.PeriodFrames),
		Changed:      e.Changed,
		NextDue:      e.NextDue,
		ClosesAt:     e.ClosesAt,
	}
	for _, s := range e.Sources {
		answer.Sources = append(answer.Sources, &pb.Explanation_Source{Node: s.Node, Parent: w.idOf(s.Parent), Holds: s.Holds, OutOfRange: s.OutOfRange})
	}
	return answer, nil
}
