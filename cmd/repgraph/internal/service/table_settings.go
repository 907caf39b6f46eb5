package service

import (
	"cmp"
	"math"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

func (t *transaction) settings(r *pb.Settings) table {
	return table{"settings", len(r.GetActor()), func(i int) fault {
		settings, f := settingsOf(r.Key[i], r.Value[i])
		if _, err := t.graph.Defaults().With(t.graph.TickRate(), settings...); err != nil {
			f = cmp.Or(f, refuse(invalid, "%v", err))
		}
		return cmp.Or(t.checkActor(r.Actor[i]), orNone(t.checkConn, cell(r.Connection, i)), f)
	}, func(i int) error {
		settings, _ := settingsOf(r.Key[i], r.Value[i])
		if id := cell(r.Connection, i); id != 0 {
			return t.graph.SetFor(t.actors[r.Actor[i]], t.conn(id), settings...)
		}
		return t.graph.Set(t.actors[r.Actor[i]], settings...)
	}}
}

// settingsOf translates one row, and leaves ranges for the graph to judge. A
// reset is no settings at all.
func settingsOf(key pb.Settings_Key, v float64) ([]graph.Setting, fault) {
	var f fault
	frames := func() int {
		if v != math.Trunc(v) || math.Abs(v) > graph.MaxPeriod {
			f = refuse(invalid, "%v is %g; use a whole number of frames, up to %d", key, v, graph.MaxPeriod)
		}
		return int(v)
	}
	on := func() bool {
		if v != 0 && v != 1 {
			f = refuse(invalid, "%v is %g; use 0 or 1", key, v)
		}
		return v == 1
	}
	var s graph.Setting
	switch infinite := math.IsInf(v, 1); key {
	case pb.Settings_KEY_RESET:
		if v != 0 {
			f = refuse(invalid, "%v is %g; use 0", key, v)
		}
		return nil, f
	case pb.Settings_KEY_PERIOD_FRAMES:
		s = graph.PeriodFrames(frames())
	case pb.Settings_KEY_FREQUENCY:
		s = graph.Frequency(v)
	case pb.Settings_KEY_CULL_DISTANCE:
		s = graph.NoCull()
		if !infinite {
			s = graph.CullDistance(v)
		}
	case pb.Settings_KEY_HYSTERESIS:
		s = graph.Hysteresis(v)
	case pb.Settings_KEY_CLOSE_FRAMES:
		s = graph.CloseFrames(graph.NeverClose)
		if !infinite {
			s = graph.CloseFrames(frames())
		}
	case pb.Settings_KEY_PRIORITY:
		s = graph.Priority(v)
	case pb.Settings_KEY_CULL_2D:
		s = graph.Cull2D(on())
	case pb.Settings_KEY_KEEP:
		s = graph.Keep(on())
	case pb.Settings_KEY_AUTO_FLUSH:
		s = graph.AutoFlush(on())
	default:
		return nil, refuse(invalid, "%v is no setting; use one of Settings.Key", key)
	}
	return []graph.Setting{s}, f
}
