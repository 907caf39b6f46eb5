package benchmarks

import (
	"runtime"
	"testing"
	"time"
)

// BenchmarkFrame times the server's part of a frame. The -cpu flag sets the workers.
func BenchmarkFrame(b *testing.B) {
	for _, name := range Workloads() {
		b.Run(name, func(b *testing.B) {
			r := warmRig(b, Config{Workload: name})
			runtime.GC()
			var server serverClock
			before := r.server.Stats().BytesSent
			for b.Loop() {
				r.frame(true, server.time)
			}
			server.report(b)
			b.ReportMetric(float64(r.server.Stats().BytesSent-before)/float64(b.N*r.size.Conns), "B/conn/frame")
			b.ReportMetric(r.allocations(60), "allocs/frame")
			if r.latecomers > 0 {
				var joined Result
				must(b, r.storm(b.Context(), new(stopwatch), &joined))
				b.ReportMetric(float64(joined.JoinFrames), "join-frames")
				b.ReportMetric(joined.JoinFrameMax, "join-max-ms")
			}
			must(b, r.verify(b.Context()))
		})
	}
}

// A serverClock adds up the server's part of a benchmark's loop, which also runs
// the world and the clients. Stopping the benchmark's own timer would cool the caches.
type serverClock struct{ total time.Duration }

func (c *serverClock) time(f func()) {
	start := time.Now()
	f()
	c.total += time.Since(start)
}

func (c *serverClock) report(b *testing.B) { b.ReportMetric(float64(c.total)/float64(b.N), "ns/op") }
