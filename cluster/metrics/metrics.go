package metrics

import (
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/repgraph/repgraph/cluster"
)

type collector struct {
	cluster  *cluster.Cluster
	readings []reading
	shared   []reading // only for a game server that shares its world
}

// A reading is a metric with one value for each game server or gateway.
type reading struct {
	desc  *prometheus.Desc
	kind  prometheus.ValueType
	value func(*cluster.Process) float64
}

// NewCollector returns the metrics whose names begin with repgraph_cluster.
func NewCollector(c *cluster.Cluster) prometheus.Collector {
	describe := func(name, help string) *prometheus.Desc {
		return prometheus.NewDesc("repgraph_cluster_"+name, help, []string{"role", "id"}, prometheus.Labels{"world": c.World()})
	}
	gauge := func(name, help string, value func(*cluster.Process) int) reading {
		return reading{describe(name, help), prometheus.GaugeValue, func(p *cluster.Process) float64 { return float64(value(p)) }}
	}
	counter := func(name, help string, value func(*cluster.Traffic) uint64) reading {
		return reading{describe(name+"_total", help), prometheus.CounterValue, func(p *cluster.Process) float64 { return float64(value(&p.Traffic)) }}
	}
	share := func(name, help string, value func(*cluster.Share) float64) reading {
		r := reading{describe(name, help), prometheus.GaugeValue, func(p *cluster.Process) float64 { return value(p.Share) }}
		if strings.HasSuffix(name, "_total") {
			r.kind = prometheus.CounterValue
		}
		return r
	}
	return &collector{c, []reading{
		gauge("ready", "Whether the process takes players.", readiness),
		gauge("players", "Players.", func(p *cluster.Process) int { return p.Players }),
		gauge("actors", "Actors that a game server has, or a gateway mirrors.", func(p *cluster.Process) int { return p.Actors }),
		gauge("lag_frames", "Frames by which a gateway is behind its game server.", func(p *cluster.Process) int { return p.Lag }),
		counter("sent_messages", "Messages published on NATS.", func(t *cluster.Traffic) uint64 { return t.MessagesSent }),
		counter("sent_bytes", "Bytes published on NATS.", func(t *cluster.Traffic) uint64 { return t.BytesSent }),
		counter("received_messages", "Messages taken from NATS.", func(t *cluster.Traffic) uint64 { return t.MessagesReceived }),
		counter("received_bytes", "Bytes taken from NATS.", func(t *cluster.Traffic) uint64 { return t.BytesReceived }),
		counter("dropped_messages", "Messages that did not fit in a queue, or that NATS was down for.", func(t *cluster.Traffic) uint64 { return t.Dropped }),
		counter("gaps", "Times that missing messages were asked for.", func(t *cluster.Traffic) uint64 { return t.Gaps }),
		counter("resent_messages", "Messages that were sent again.", func(t *cluster.Traffic) uint64 { return t.Resent }),
		counter("snapshots", "Snapshots of feeds that were sent.", func(t *cluster.Traffic) uint64 { return t.Snapshots }),
		counter("malformed_messages", "Messages that were refused.", func(t *cluster.Traffic) uint64 { return t.Malformed }),
	}, []reading{
		share("cells", "Cells that a game server has.", func(s *cluster.Share) float64 { return float64(s.Cells) }),
		share("ghosts", "Other servers' actors that it mirrors.", func(s *cluster.Share) float64 { return float64(s.Ghosts) }),
		share("frame_seconds", "The recent frame time by which cells are balanced.", func(s *cluster.Share) float64 { return s.FrameSeconds }),
		share("skipped_frames_total", "Frames that it skipped to keep up with the other servers.", func(s *cluster.Share) float64 { return float64(s.SkippedFrames) }),
		share("handed_over_actors_total", "Actors that it gave to other servers.", func(s *cluster.Share) float64 { return float64(s.HandedOver) }),
		share("received_actors_total", "Actors that it took from other servers.", func(s *cluster.Share) float64 { return float64(s.Received) }),
		share("restored_actors_total", "Actors that it took from checkpoints.", func(s *cluster.Share) float64 { return float64(s.Restored) }),
		share("recoveries_total", "Times that it went on for servers that had died or closed.", func(s *cluster.Share) float64 { return float64(s.Recoveries) }),
		share("checkpoints_total", "Checkpoints that it took.", func(s *cluster.Share) float64 { return float64(s.Checkpoints) }),
	}}
}

func readiness(p *cluster.Process) int {
	if p.State == cluster.Ready {
		return 1
	}
	return 0
}

// Describe implements [prometheus.Collector].
func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, r := range slices.Concat(c.readings, c.shared) {
		out <- r.desc
	}
}

// Collect implements [prometheus.Collector].
func (c *collector) Collect(out chan<- prometheus.Metric) {
	for _, p := range c.cluster.Local() {
		readings := c.readings
		if p.Share != nil {
			readings = slices.Concat(readings, c.shared)
		}
		for _, r := range readings {
			out <- prometheus.MustNewConstMetric(r.desc, r.kind, r.value(&p), string(p.Role), p.ID)
		}
	}
}
