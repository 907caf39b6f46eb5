package udpsock

import "time"

// A socket is busy once busyCount datagrams have come within gatherTime.
const (
	busyCount  = 4
	gatherTime = time.Millisecond
)

// A pacer lets a busy socket's datagrams gather between reads, since waking a
// thread costs several times what reading a datagram does. It delays neither a
// quiet socket nor one whose reader is behind.
type pacer struct {
	nextRead time.Time

	since    time.Time
	arrivals int
}

// count notes a read of n datagrams, and whether they filled the batch.
func (p *pacer) count(n int, full bool, now time.Time) {
	if now.Sub(p.since) >= gatherTime {
		p.since, p.arrivals = now, 0
	}
	p.arrivals += n
	p.nextRead = now
	if p.arrivals >= busyCount && !full {
		p.nextRead = now.Add(gatherTime)
	}
}
