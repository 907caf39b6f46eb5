package inspect

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// A collector turns what the recorders hold into metrics. It visits no world, so
// it answers even for one that has stopped.
type collector struct {
	handler *Handler
	all     []*prometheus.Desc

	frameTime, phaseTime, planned, classBytes, refused, rejections *prometheus.Desc

	ofAny, ofGraph, ofServer []reading
}

// A reading is a metric with one value for each world.
type reading struct {
	desc  *prometheus.Desc
	kind  prometheus.ValueType
	value func(*totals) float64
}

func newCollector(h *Handler) *collector {
	c := &collector{handler: h}
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		desc := prometheus.NewDesc("repgraph_"+name, help, labels, nil)
		c.all = append(c.all, desc)
		return desc
	}
	gauge := func(name, help string, value func(*totals) int) reading {
		return reading{describe(name, help, "world"), prometheus.GaugeValue, func(t *totals) float64 { return float64(value(t)) }}
	}
	counter := func(name, help string, value func(*totals) uint64) reading {
		return reading{describe(name, help, "world"), prometheus.CounterValue, func(t *totals) float64 { return float64(value(t)) }}
	}

	c.frameTime = describe("frame_seconds", "Time taken by a frame.", "world")
	c.phaseTime = describe("phase_seconds", "Time taken by one phase of a frame.", "world", "phase")
	c.planned = describe("planned_total", "Enters, updates and leaves in plans.", "world", "kind")
	c.classBytes = describe("class_bytes_total", "Bytes of state sent, by class, estimated from a sample.", "world", "class")
	c.refused = describe("refused_input_total", "Input from connected clients that was not acted on.", "world", "cause")
	c.rejections = describe("listener_rejections_total", "Packets and clients that a listener turned away.", "listener", "cause")
	c.ofAny = []reading{
		gauge("tick_rate", "Frames a second that the world is set to.", func(t *totals) int { return t.tickRate }),
		gauge("connections", "Connections.", (*totals).connections),
	}
	c.ofGraph = []reading{
		gauge("actors", "Living actors.", func(t *totals) int { return t.graph.Actors }),
		gauge("channels", "Actors held, summed over connections.", func(t *totals) int { return t.graph.Channels }),
		gauge("waiting", "Enters and updates that were due in the last frame and did not fit.", func(t *totals) int { return t.graph.Waiting }),
		gauge("longest_wait_frames", "Most frames by which an update in the last frame was late.", func(t *totals) int { return t.graph.LongestWait }),
	}
	c.ofServer = []reading{
		gauge("objects", "Living actors and subobjects.", func(t *totals) int { return t.server.Objects }),
		counter("sent_bytes_total", "Bytes sent, without a transport's own.", func(t *totals) uint64 { return t.server.BytesSent }),
		counter("sent_packets_total", "Packets sent.", func(t *totals) uint64 { return t.server.PacketsSent }),
		counter("lost_packets_total", "Packets of state that were not acked in time.", func(t *totals) uint64 { return t.server.PacketsLost }),
		counter("dropped_connections_total", "Connections ended for a time-out, an overflow, flooding or a broken protocol.", func(t *totals) uint64 { return t.server.Dropped }),
		gauge("away_connections", "Connections whose link has dropped, and that may yet resume.", func(t *totals) int { return t.server.Away }),
		counter("resumes_total", "Times that a client has resumed its connection.", func(t *totals) uint64 { return t.server.Resumed }),
		counter("faults_total", "Faults in the game's own values and calls, and bad policy files.", func(t *totals) uint64 { return t.server.Faults }),
	}
	return c
}

func (t *totals) connections() int { return max(t.graph.Conns, t.server.Connections) }

// Describe implements [prometheus.Collector].
func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range c.all {
		out <- desc
	}
}

// Collect implements [prometheus.Collector].
func (c *collector) Collect(out chan<- prometheus.Metric) {
	for _, w := range c.handler.allWorlds() {
		c.collectWorld(out, w)
	}
	for name, listener := range c.handler.allListeners() {
		for cause, n := range listener.Rejections() {
			out <- prometheus.MustNewConstMetric(c.rejections, prometheus.CounterValue, float64(n), name, strings.ToValidUTF8(string(cause), "\uFFFD"))
		}
	}
}

func (c *collector) collectWorld(out chan<- prometheus.Metric, w *world) {
	t := w.recorder.totals()
	read := func(readings []reading) {
		for _, r := range readings {
			out <- prometheus.MustNewConstMetric(r.desc, r.kind, r.value(&t), w.name)
		}
	}
	count := func(desc *prometheus.Desc, label string, n float64) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, n, w.name, label)
	}

	read(c.ofAny)
	out <- t.frameTime.metric(c.frameTime, w.name)
	for i, phase := range w.recorder.phases {
		out <- t.phaseTime[i].metric(c.phaseTime, w.name, string(phase))
	}
	if w.graph != nil {
		read(c.ofGraph)
		count(c.planned, "enter", float64(t.planned.enters))
		count(c.planned, "update", float64(t.planned.updates))
		count(c.planned, "leave", float64(t.planned.leaves))
		for class, bytes := range w.recorder.traffic.byClass() {
			count(c.classBytes, class, bytes)
		}
	}
	if w.server != nil {
		read(c.ofServer)
		count(c.refused, "malformed", float64(t.server.Malformed))
		count(c.refused, "command", float64(t.server.RefusedCommands))
	}
}
