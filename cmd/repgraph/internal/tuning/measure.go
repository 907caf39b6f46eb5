package tuning

import (
	"cmp"
	"context"
	"slices"

	"github.com/repgraph/repgraph/internal/introspect"
)

// A measurement is a result that has yet to be timed, with what suggestions are made from.
type measurement struct {
	Result
	run    *run
	ranges valueRanges
}

// measure plays the match once. Only in detail does it weigh fields, and note their values.
func (m *match) measure(ctx context.Context, config introspect.RerunConfig, inDetail bool) (*measurement, error) {
	meter := newMeter(m.tickRate, inDetail)
	config.Workers, config.OnChange = 1, meter.noteChange // the packets are the same with more
	r, err := m.start(config)
	if err != nil {
		return nil, err
	}
	meter.attach(r.Server())
	result := Result{timeline: make([]moment, m.momentOf(m.frames-1)+1)}
	err = m.play(ctx, r, func(frame int) {
		meter.beginFrame(frame >= 0)
		r.Serve()
		if frame < 0 {
			return
		}
		stats, world, at := r.Server().Stats(), r.Server().Graph().Stats(), &result.timeline[m.momentOf(frame)]
		result.Conns, result.Actors = max(result.Conns, stats.Connections), max(result.Actors, world.Actors)
		result.LongestWait = max(result.LongestWait, world.LongestWait)
		at.frames++
		at.connFrames += stats.Connections
		at.bytes += stats.BytesSent - r.after.BytesSent
		at.liveBytes += r.Match().Bytes
		at.enters += meter.enters
	})
	if err != nil {
		return nil, err
	}
	if config.Policy != nil {
		result.Policy = config.Policy.Name
	}
	result.Workload, result.Engine, result.Frames = "replay", "repgraph", m.frames
	result.addTotals(r)
	result.addClasses(meter)
	result.addConnections(meter)
	return &measurement{result, r, meter.ranges}, nil
}

func (r *Result) addTotals(run *run) {
	updates := run.after.Updates - run.before.Updates
	r.TotalBytes = run.after.BytesSent - run.before.BytesSent
	r.Updates = int(updates / uint64(r.Frames))
	r.Packets = int((run.after.PacketsSent - run.before.PacketsSent) / uint64(r.Frames))
	r.Bytes = float64(r.TotalBytes) / float64(max(run.connFrames, 1))
	r.BytesPerUpdate = float64(r.TotalBytes) / float64(max(updates, 1))
}

func (r *Result) addClasses(m *meter) {
	r.Classes, r.OtherBytes = []Class{}, float64(r.TotalBytes)
	for _, counts := range m.classes {
		c := counts.result(m.tickRate)
		if c.Enters+c.Updates+c.Leaves == 0 {
			continue
		}
		r.Classes, r.OtherBytes = append(r.Classes, c), r.OtherBytes-c.Bytes
		r.Enters, r.Leaves, r.Flickers = r.Enters+c.Enters, r.Leaves+c.Leaves, r.Flickers+c.Flickers
	}
	r.OtherBytes = max(r.OtherBytes, 0) // the classes' may be estimates
	slices.SortFunc(r.Classes, func(a, b Class) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
}

func (c *classMeter) result(tickRate int) Class {
	result := c.Class
	result.Fields, result.stride = []Field{}, c.moved/float64(max(c.Updates, 1))
	for name, bits := range c.bits {
		result.Fields = append(result.Fields, Field{name, float64(bits) / 8})
		result.Bytes += float64(bits) / 8
	}
	slices.SortFunc(result.Fields, func(a, b Field) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })

	var total, fresher uint64
	for _, count := range c.ages {
		total += count
	}
	for age, count := range c.ages {
		ms := 1000 * float64(age) / float64(tickRate)
		if 100*fresher < 99*total {
			result.StaleP99 = ms
		}
		fresher += count
		result.StaleMean += ms * float64(count) / float64(total)
		result.StaleMax = ms
	}
	return result
}

func (r *Result) addConnections(m *meter) {
	for _, c := range m.everyConn {
		if c.bytes == 0 {
			continue
		}
		frames := max(int(c.lastFrame-c.firstFrame)+1, min(m.tickRate, r.Frames)) // or one who only looked in would be the busiest
		c.BytesPerSecond = float64(c.bytes) * float64(m.tickRate) / float64(frames)
		if r.rates = append(r.rates, c.BytesPerSecond); c.BytesPerSecond > r.Busiest.BytesPerSecond {
			r.Busiest = c.Connection
		}
	}
	slices.Sort(r.rates)
	slices.Reverse(r.rates)
}
