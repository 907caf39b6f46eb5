package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

// A meter fills in a report from within the server's frames.
type meter struct {
	server   server
	report   *holdReport
	duration time.Duration
	bots     io.WriteCloser

	joined, start, last time.Time
	intervals           []time.Duration
	before              traffic
	cpuBefore           time.Duration
	finished            bool
}

func (m *meter) frame(now time.Time) {
	r := m.report
	switch {
	case m.finished:
	case m.joined.IsZero():
		if m.server.clients() == r.Clients {
			fmt.Fprintf(os.Stderr, "%d clients have joined; measuring for %v\n", r.Clients, m.duration)
			m.joined, m.intervals = now, make([]time.Duration, 0, int(m.duration.Seconds()+1)*tickRate)
		}
	case now.Sub(m.joined) < warmUp:
	case r.Before == sample{}:
		r.Before = liveSample(now)
	case now.Sub(m.joined) < 2*warmUp: // the tick recovers from that collection
	case m.start.IsZero():
		_, _ = fmt.Fprintln(m.bots) // if they have gone, their exit says why
		m.start, m.last = now, now
		m.before, m.cpuBefore = m.server.count(), cpuTime()
	default:
		const samples = 10
		m.intervals, m.last = append(m.intervals, now.Sub(m.last)), now
		if now.Sub(m.start) >= m.duration*time.Duration(len(r.Samples)+1)/samples {
			r.Samples = append(r.Samples, takeSample(m.start))
		}
		if now.Sub(m.start) >= m.duration {
			m.finish(now.Sub(m.start))
		}
	}
}

func (m *meter) finish(elapsed time.Duration) {
	r, after, cpu := m.report, m.server.count(), (cpuTime() - m.cpuBefore).Seconds()
	_ = m.bots.Close() // as above
	m.finished, r.After = true, liveSample(m.start)

	slices.Sort(m.intervals)
	percentile := func(p int) float64 { return m.intervals[(len(m.intervals)-1)*p/100].Seconds() * 1000 }
	r.TickRate, r.IntervalP50, r.IntervalP99, r.IntervalMax = float64(len(m.intervals))/elapsed.Seconds(), percentile(50), percentile(99), percentile(100)

	r.Sent, r.Lost, r.Inputs = after.sent-m.before.sent, after.lost-m.before.lost, after.inputs-m.before.inputs
	// A lost client takes its counts with it.
	r.Received = after.received - min(m.before.received, after.received)
	bytesReceived := after.bytesReceived - min(m.before.bytesReceived, after.bytesReceived)

	sent, received := float64(max(r.Sent, 1)), float64(max(r.Received, 1))
	r.PacketSize, r.ReplySize = float64(after.bytesSent-m.before.bytesSent)/sent, float64(bytesReceived)/received
	r.Cores = cpu / elapsed.Seconds()
	r.CPUPerRound, r.CPUPerPacket = 1e6*cpu/sent, 1e6*cpu/(sent+received)
}
