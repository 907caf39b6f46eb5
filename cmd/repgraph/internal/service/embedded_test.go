package service

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// embedded is a game that links the graph: it makes the calls that a batch
// stands for, one by one, and leaves it to the graph to find fault with them.
type embedded struct {
	*graph.Graph
	actors   map[uint64]graph.Actor
	ids      map[graph.Actor]uint64
	conns    map[uint64]graph.Conn
	complete map[graph.Conn]bool
	err      error
}

func newEmbedded(history ...*pb.Batch) *embedded {
	e := &embedded{
		Graph: must(parse(rules).Build()), actors: map[uint64]graph.Actor{}, ids: map[graph.Actor]uint64{},
		conns: map[uint64]graph.Conn{}, complete: map[graph.Conn]bool{},
	}
	e.SetWorkers(1)
	for _, b := range history {
		must(e.answer(b))
	}
	return e
}

func (e *embedded) do(err error) { e.err = errors.Join(e.err, err) }

// lookUp gives a handle that the graph refuses for an ID that is unknown.
func lookUp[H graph.Actor | graph.Conn](handles map[uint64]H, id uint64) H {
	if h, ok := handles[id]; ok || id == 0 {
		return h
	}
	return H{Index: math.MaxInt32, Generation: 1}
}

func (e *embedded) a(id uint64) graph.Actor { return lookUp(e.actors, id) }
func (e *embedded) c(id uint64) graph.Conn  { return lookUp(e.conns, id) }

func (e *embedded) answer(b *pb.Batch) (*pb.Plans, error) {
	e.create(b)
	e.link(b)
	e.restrict(b)
	e.finish(b)
	if e.err != nil || b.More {
		return nil, e.err
	}
	return e.step(), nil
}

func (e *embedded) cost(a graph.Actor, enter, update uint32) {
	if _, old := e.Cost(a); enter != 0 {
		e.do(e.SetCost(a, int(enter), old))
	}
	if old, _ := e.Cost(a); update != 0 {
		e.do(e.SetCost(a, old, int(update)))
	}
}

func (e *embedded) create(b *pb.Batch) {
	for _, name := range b.AddGroups {
		e.do(e.AddGroup(name))
	}
	for _, id := range b.Connects {
		if e.Connected(e.c(id)) {
			e.do(errors.New("connected twice"))
		}
		e.conns[id] = must(e.Connect(graph.ConnConfig{}))
	}
	for i, id := range b.Spawns.GetActor() {
		if e.Alive(e.a(id)) {
			e.do(errors.New("spawned twice"))
		}
		r := b.Spawns
		a, err := e.Spawn(r.Class[i], spatial.Vec3{X: r.X[i], Y: r.Y[i], Z: r.Z[i]})
		e.actors[id], e.ids[a] = a, id
		e.do(err)
		e.cost(a, cell(r.EnterBytes, i), cell(r.UpdateBytes, i))
	}
	for i, id := range b.Moves.GetActor() {
		e.cost(e.a(id), 0, cell(b.Moves.UpdateBytes, i))
		e.do(e.Move(e.a(id), spatial.Vec3{X: b.Moves.X[i], Y: b.Moves.Y[i], Z: b.Moves.Z[i]}))
	}
	for i, id := range b.Changes.GetActor() {
		e.cost(e.a(id), cell(b.Changes.EnterBytes, i), cell(b.Changes.UpdateBytes, i))
		e.do(e.Changed(e.a(id)))
	}
	for i, id := range b.Extents.GetActor() {
		e.do(e.SetExtents(e.a(id), spatial.Vec3{X: b.Extents.X[i], Y: b.Extents.Y[i], Z: b.Extents.Z[i]}))
	}
	for i, id := range b.Settings.GetActor() {
		v := b.Settings.Value[i]
		cull, closing := graph.CullDistance(v), graph.CloseFrames(int(v))
		if math.IsInf(v, 1) {
			cull, closing = graph.NoCull(), graph.CloseFrames(graph.NeverClose)
		}
		settings := map[string][]graph.Setting{
			"KEY_PERIOD_FRAMES": {graph.PeriodFrames(int(v))}, "KEY_FREQUENCY": {graph.Frequency(v)}, "KEY_CULL_DISTANCE": {cull},
			"KEY_HYSTERESIS": {graph.Hysteresis(v)}, "KEY_CLOSE_FRAMES": {closing}, "KEY_PRIORITY": {graph.Priority(v)},
			"KEY_CULL_2D": {graph.Cull2D(v == 1)}, "KEY_KEEP": {graph.Keep(v == 1)}, "KEY_AUTO_FLUSH": {graph.AutoFlush(v == 1)},
		}[b.Settings.Key[i].String()]
		if conn := cell(b.Settings.Connection, i); conn != 0 {
			e.do(e.SetFor(e.a(id), e.c(conn), settings...))
		} else {
			e.do(e.Set(e.a(id), settings...))
		}
	}
}

func (e *embedded) link(b *pb.Batch) {
	for i, id := range b.Owners.GetActor() {
		if owner := cell(b.Owners.OwnerActor, i); owner != 0 {
			e.do(e.SetOwnerActor(e.a(id), e.a(owner)))
		} else {
			e.do(e.SetOwner(e.a(id), e.c(cell(b.Owners.Connection, i))))
		}
	}
	for i, id := range b.Dependents.GetActor() {
		e.do(e.SetDependent(e.a(id), e.a(b.Dependents.Parent[i]), b.Dependents.On[i]))
	}
	for i, id := range b.Pawns.GetConnection() {
		e.do(e.SetPawn(e.c(id), e.a(b.Pawns.Actor[i])))
	}
	for _, id := range b.ClearViewers {
		e.do(e.SetViewers(e.c(id)))
	}
	viewers := map[uint64][]graph.Viewer{}
	for i, id := range b.Viewers.GetConnection() {
		r := b.Viewers
		viewers[id] = append(viewers[id], graph.Viewer{
			Target: e.a(cell(r.Target, i)), Position: vector(r.X, r.Y, r.Z, i), Direction: vector(r.DirectionX, r.DirectionY, r.DirectionZ, i),
		})
	}
	for _, id := range slices.Compact(slices.Clone(b.Viewers.GetConnection())) {
		e.do(e.SetViewers(e.c(id), viewers[id]...))
	}
	for i, id := range b.Bandwidths.GetConnection() {
		e.do(e.SetBandwidth(e.c(id), int(b.Bandwidths.BytesPerSecond[i])))
	}
	for i, id := range b.GroupConnections.GetId() {
		e.do(e.SetMember(e.c(id), b.GroupConnections.Group[i], b.GroupConnections.On[i]))
	}
	for i, id := range b.GroupActors.GetId() {
		e.do(e.SetInGroup(e.a(id), b.GroupActors.Group[i], b.GroupActors.On[i]))
	}
}

func (e *embedded) restrict(b *pb.Batch) {
	for i, id := range b.Hidden.GetActor() {
		e.do(e.SetHidden(e.a(id), e.c(b.Hidden.Connection[i]), b.Hidden.On[i]))
	}
	for i, id := range b.HiddenFromGroups.GetId() {
		e.do(e.SetHiddenFromGroup(e.a(id), b.HiddenFromGroups.Group[i], b.HiddenFromGroups.On[i]))
	}
	for i, id := range b.OwnerOnly.GetActor() {
		e.do(e.SetOwnerOnly(e.a(id), b.OwnerOnly.On[i]))
	}
	for i, id := range b.ActorScopes.GetId() {
		e.do(e.SetScope(e.a(id), graph.Scope(b.ActorScopes.Scope[i])))
	}
	for i, id := range b.ConnectionScopes.GetId() {
		e.do(e.SetConnScope(e.c(id), graph.Scope(b.ConnectionScopes.Scope[i])))
	}
	for i, id := range b.Levels.GetActor() {
		e.do(e.SetLevel(e.a(id), b.Levels.Level[i]))
	}
	for i, id := range b.LoadedLevels.GetConnection() {
		e.do(e.SetLevelLoaded(e.c(id), b.LoadedLevels.Level[i], b.LoadedLevels.On[i]))
	}
	for i, id := range b.Dormancies.GetActor() {
		for mode := range graph.InitiallyDormant + 1 {
			if b.Dormancies.Mode[i].String() == "DORMANCY_"+strings.ToUpper(mode.String()) {
				e.do(e.SetDormancy(e.a(id), mode))
			}
		}
	}
	for i, id := range b.Asleep.GetActor() {
		e.do(e.SetAsleep(e.a(id), e.c(b.Asleep.Connection[i]), b.Asleep.On[i]))
	}
}

func (e *embedded) finish(b *pb.Batch) {
	for _, id := range b.Flushes {
		e.do(e.Flush(e.a(id)))
	}
	for _, id := range b.Forces {
		e.do(e.Force(e.a(id)))
	}
	e.lose(b.LostEnters, graph.EnterPart)
	e.lose(b.LostUpdates, graph.UpdatePart)
	for _, id := range b.TearOffs {
		e.do(e.TearOff(e.a(id)))
	}
	for _, id := range b.Destroys {
		e.do(e.Destroy(e.a(id)))
		delete(e.actors, id)
	}
	for _, id := range b.Disconnects {
		e.do(e.Disconnect(e.c(id)))
		delete(e.conns, id)
	}
	for _, name := range b.RemoveGroups {
		e.do(e.RemoveGroup(name))
	}
}

func (e *embedded) lose(r *pb.Pairs, part graph.Part) {
	for i, id := range r.GetConnection() {
		if !e.Connected(e.c(id)) {
			e.do(graph.ErrStale)
		} else if channel := e.Channel(e.actors[r.Actor[i]], e.c(id)); channel != 0 {
			e.Lost(e.c(id), channel, part)
		}
	}
}

func (e *embedded) step() *pb.Plans {
	all, plans := &pb.Plans{Frame: e.Frame()}, map[graph.Conn]graph.Plan{}
	e.Step(func(p *graph.Plan) {
		plans[p.Conn] = graph.Plan{Leaves: slices.Clone(p.Leaves), Enters: slices.Clone(p.Enters), Updates: slices.Clone(p.Updates), Complete: p.Complete}
	})
	for _, id := range slices.Sorted(maps.Keys(e.conns)) {
		p := plans[e.c(id)]
		if p.Complete && !e.complete[e.c(id)] {
			all.Completed, e.complete[e.c(id)] = append(all.Completed, id), true
		}
		if len(p.Leaves)+len(p.Enters)+len(p.Updates) > 0 {
			all.Connection, all.LeaveCount = append(all.Connection, id), append(all.LeaveCount, uint32(len(p.Leaves)))
			all.EnterCount, all.UpdateCount = append(all.EnterCount, uint32(len(p.Enters))), append(all.UpdateCount, uint32(len(p.Updates)))
		}
		for _, l := range p.Leaves {
			name := strings.ToUpper(strings.ReplaceAll(l.Reason.String(), " ", "_"))
			if l.Kept {
				name = "KEPT"
			} else if l.Unseen {
				name += "_UNSEEN"
			}
			all.Leaves, all.Reasons = append(all.Leaves, e.ids[l.Actor]), append(all.Reasons, pb.Reason(pb.Reason_value["REASON_"+name]))
		}
		for _, enter := range p.Enters {
			all.Enters = append(all.Enters, e.ids[enter.Actor])
		}
		for _, u := range p.Updates {
			all.Updates = append(all.Updates, e.ids[u.Actor])
		}
	}
	return all
}
