package receive

import (
	"math"

	"github.com/repgraph/repgraph/internal/wire"
)

// A leadEstimator works out how far ahead a client should make its inputs: far enough
// for the trip and its jitter, and for as many repeats as its loss calls for. All that it
// measures is in frames.
type leadEstimator struct {
	started   bool
	serial    uint8
	sent      float64 // of the last batch
	trip      float64
	deviation float64 // of the trip
	interval  float64 // between batches
	loss      float64
	odd       int    // batches in a row whose trips were far from the estimate
	oddSince  uint64 // the frame of the first of those
}

const (
	// missRate is the share of inputs that may be lost with all their timely repeats.
	missRate = 1e-6
	// firstLoss is assumed until the link has shown better, and leastLoss even then.
	firstLoss, leastLoss = 0.05, 1e-4
	// repeatLoss is where more packets become worth the shorter wait that they buy.
	repeatLoss = 0.01
	// patience, in seconds, bounds the wait for repeats, and the jitter that is allowed for.
	patience = 0.25
)

// observe takes a batch that has come in time for a frame.
func (e *leadEstimator) observe(b *wire.InputBatch, frame uint64, tickRate int) {
	const (
		overtaken  = 224 // a serial this far ahead is behind
		oddToReset = 3
		outage     = 8 // more losses in a row than this say nothing about the usual ones
	)
	trip, most := max(float64(frame)-b.Sent, 0), max(patience*float64(tickRate), 1)
	if !e.started {
		*e = leadEstimator{started: true, serial: b.Serial, sent: b.Sent, trip: trip, deviation: 0.5, interval: 1, loss: firstLoss}
		return
	}
	gap := b.Serial - e.serial
	if gap == 0 || gap >= overtaken {
		return
	}
	if e.odd++; e.odd == 1 {
		e.oddSince = frame
	}
	switch miss := trip - e.trip; {
	case math.Abs(miss) <= most:
		e.odd = 0
		e.trip += miss / 8
		e.deviation += (math.Abs(miss) - e.deviation) / 16
	case miss > 0 && float64(frame-e.oddSince) < most: // it may be a queue that empties, and a long lead is slow to shorten
	case e.odd >= oddToReset: // the path has changed
		e.trip = trip
	}
	e.interval += (min(max(b.Sent-e.sent, 0)/float64(gap), most) - e.interval) / 16
	e.loss += (float64(min(gap-1, outage)) - float64(min(gap, outage))*e.loss) / 256
	e.serial, e.sent = b.Serial, b.Sent
}

// steering returns what to tell the client.
func (e *leadEstimator) steering(tickRate int) wire.Steering {
	attempts := math.Log(missRate) / math.Log(min(max(e.loss, leastLoss), 0.5))
	repeats := min((attempts-1)*e.interval, patience*float64(tickRate))
	// An input waits for up to one interval before it first leaves.
	lead := e.trip + 3*e.deviation + e.interval + repeats
	most := wire.MaxLead.Seconds() * float64(tickRate)
	return wire.Steering{Trip: min(e.trip, most), Lead: min(lead, most), Repeat: e.loss > repeatLoss}
}
