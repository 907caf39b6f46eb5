package service

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/policy"
)

// openTimeout is how long a stream may go without opening its world.
const openTimeout = 10 * time.Second

// A stream is one call of Run. It reads a request only once it has answered the
// last, so a game that does not read holds up nothing but itself.
type stream struct {
	*session
	service *Service
	wire    pb.Relevancy_RunServer
	log     zerolog.Logger
	policy  *policy.Policy // the last that its world was offered
	// answering is held from a batch's arrival until its response is sent.
	answering sync.Mutex
}

// Run implements [pb.RelevancyServer]. Only its return can interrupt a read or a
// write, so the work is on another goroutine, and it waits for a cause to return.
func (s *Service) Run(wire pb.Relevancy_RunServer) error {
	ctx, end := context.WithCancelCause(wire.Context())
	defer end(nil)
	st := &stream{session: &session{end: end}, service: s, wire: wire}
	s.streams.Go(func() { end(st.serve(ctx)) })
	select {
	case <-ctx.Done():
	case <-s.stopping:
		st.answering.Lock()
		end(status.Error(codes.Unavailable, "the service is stopping; open the world again, and send all of it"))
		st.answering.Unlock()
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// serve runs the stream's world, and returns why it ended.
func (st *stream) serve(ctx context.Context) (err error) {
	if err := st.open(); err != nil {
		return err
	}
	st.log.Info().Msg("world opened")
	defer func() {
		st.service.sessions.remove(st.session)
		st.end(err)
		if cause := context.Cause(ctx); errors.Is(cause, io.EOF) {
			st.log.Info().Msg("world closed")
		} else {
			st.log.Info().Str("cause", cause.Error()).Msg("world ended")
		}
	}()
	err = st.wire.Send(st.world.opened())
	for request := new(pb.Request); err == nil; recycle(request) {
		err = st.wire.RecvMsg(request)
		if err == nil {
			err = st.answer(ctx, request.GetBatch())
		}
	}
	return err
}

func (st *stream) open() error {
	s := st.service
	timer := time.AfterFunc(openTimeout, func() {
		st.end(status.Errorf(codes.DeadlineExceeded, "no request came in %v; send an Open at once", openTimeout))
	})
	request, err := st.wire.Recv()
	timer.Stop()
	if err != nil {
		return err
	}
	open := request.GetOpen()
	if open == nil {
		return status.Error(codes.InvalidArgument, "the first request must be an Open")
	}
	if f := checkName("world", open.World); f != nil {
		return status.Error(codes.InvalidArgument, f.Message)
	}
	st.name, st.policy = open.World, s.policy.Load()
	st.log = s.config.Logger.With().Str("world", st.name).Logger()
	st.world, err = newWorld(st.policy, s.config.Limits, s.config.Workers)
	if err != nil {
		return status.Error(codes.Internal, err.Error())
	}
	return s.sessions.add(st.session, open.Replace)
}

func (st *stream) answer(ctx context.Context, b *pb.Batch) error {
	st.answering.Lock()
	defer st.answering.Unlock()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if b == nil {
		return status.Error(codes.InvalidArgument, "every request after the first must be a Batch")
	}
	var response *pb.Response
	var err error
	st.visit(func() {
		st.followPolicy()
		response, err = st.world.answer(b)
	})
	if err != nil {
		return err
	}
	if refusal := response.GetRefusal(); refusal != nil {
		st.service.refusals.WithLabelValues(causeLabel(refusal.Cause)).Inc()
	}
	return st.wire.Send(response)
}

func (st *stream) followPolicy() {
	if p := st.service.policy.Load(); p != st.policy {
		st.policy = p
		if err := st.world.follow(p); err != nil {
			st.log.Error().Err(err).Msg("the new policy does not suit this world, which keeps the old one")
		}
	}
}
