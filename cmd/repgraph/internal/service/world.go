package service

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
)

// The game's own IDs. Zero is none, and is in no map, so it finds the zero handle.
type (
	actorID = uint64
	connID  = uint64
)

// A world is a graph, and the game's names for what is in it.
type world struct {
	// mu is held while the world is used, and never while waiting on the network.
	mu      sync.Mutex
	limits  Limits
	graph   *graph.Graph
	binding *policy.Binding
	classes map[string]graph.Class
	groups  map[string]bool

	actors map[actorID]graph.Actor
	// ids is by actor index. An entry outlives its actor, whose leave needs it;
	// the graph reuses no index until that leave is planned.
	ids []actorID

	conns   map[connID]*connection
	byIndex []*connection
	byID    []*connection // nil when it must be sorted again

	frameRows int           // applied since the last step
	movers    []graph.Actor // scratch
	plans     pb.Plans      // reused for every reply
}

func newWorld(p *policy.Policy, limits Limits, workers int) (*world, error) {
	g, err := graph.New(graph.Config{})
	if err != nil {
		return nil, err
	}
	g.SetWorkers(workers)
	w := &world{limits: limits, graph: g, binding: policy.Bind(g), actors: map[actorID]graph.Actor{}, conns: map[connID]*connection{}}
	return w, w.follow(p)
}

// follow puts the world under a policy. If that fails, nothing has changed.
func (w *world) follow(p *policy.Policy) error {
	if err := w.binding.Apply(p); err != nil {
		return err
	}
	w.classes, w.groups = maps.Collect(w.graph.Classes()), map[string]bool{}
	for name := range w.graph.Groups() {
		w.groups[name] = true
	}
	return nil
}

func (w *world) opened() *pb.Response {
	return &pb.Response{Kind: &pb.Response_Opened{Opened: &pb.Opened{
		TickRate:        uint32(w.graph.TickRate()),
		Classes:         slices.Sorted(maps.Keys(w.classes)),
		MaxActors:       uint64(w.limits.Actors),
		MaxConnections:  uint64(w.limits.Connections),
		MaxMessageBytes: uint64(w.limits.MessageBytes),
	}}}
}

// answer handles one batch. The response is valid until the next; an error ends
// the world.
func (w *world) answer(b *pb.Batch) (*pb.Response, error) {
	switch refusal, err := w.commit(b); {
	case err != nil:
		return nil, status.Errorf(codes.Internal, "a batch failed halfway, so open the world again: %v", err)
	case refusal != nil:
		return &pb.Response{Kind: &pb.Response_Refusal{Refusal: refusal}}, nil
	case b.More:
		return &pb.Response{Kind: &pb.Response_Loaded{Loaded: &pb.Loaded{}}}, nil
	}
	w.step()
	if stats := w.graph.Stats(); stats.Channels+stats.Waiting > w.limits.Channels {
		return nil, status.Errorf(codes.ResourceExhausted,
			"this world's connections hold or wait for over %d actors in all; make fewer relevant, or raise --max-channels", w.limits.Channels)
	}
	return &pb.Response{Kind: &pb.Response_Plans{Plans: &w.plans}}, nil
}

// step plans a frame into w.plans.
func (w *world) step() {
	p := &w.plans
	*p = pb.Plans{
		Frame: w.graph.Frame(), Connection: p.Connection[:0], Completed: p.Completed[:0],
		LeaveCount: p.LeaveCount[:0], EnterCount: p.EnterCount[:0], UpdateCount: p.UpdateCount[:0],
		Leaves: p.Leaves[:0], Reasons: p.Reasons[:0], Enters: p.Enters[:0], Updates: p.Updates[:0],
	}
	w.graph.Step(func(plan *graph.Plan) { w.byIndex[plan.Conn.Index].take(plan, w.ids) })
	if w.byID == nil {
		w.byID = slices.SortedFunc(maps.Values(w.conns), func(a, b *connection) int { return cmp.Compare(a.id, b.id) })
	}
	for _, c := range w.byID {
		c.appendTo(p)
	}
	w.frameRows = 0
}

// conn returns a connection's handle, or the zero one.
func (w *world) conn(id connID) graph.Conn {
	if c := w.conns[id]; c != nil {
		return c.handle
	}
	return graph.Conn{}
}

// idOf returns the game's ID for an actor, or zero for the zero handle.
func (w *world) idOf(a graph.Actor) actorID {
	if a == (graph.Actor{}) {
		return 0
	}
	return w.ids[a.Index]
}

// extend makes a slice long enough to have an index.
func extend[T any](s []T, index uint32) []T {
	return append(s, make([]T, max(0, int(index)+1-len(s)))...)
}
