package flow

import "math"

// MinRate is the floor of [Conn.Rate], in bytes a second.
const MinRate = 16_000

const (
	// The rate is reviewed once an epoch: this long, or a round trip if longer.
	minEpoch millis = 250
	// calmEpochs in a row without congestion lift the limit.
	calmEpochs = 32
	// delayNoise is above the two frames of polling that samples may carry.
	delayNoise = 80
	// baseEpochs is how often the lowest round trip is learned afresh, so that
	// a longer route is not taken for a queue for ever.
	baseEpochs = 40

	// A loss adds lossWeight to the strain and an ack takes one off, so strain
	// builds up only above one loss in eight. Chance alone does not take 5%
	// loss to maxStrain.
	lossWeight = 7
	maxStrain  = 96

	noSample = math.MaxUint16
)

// A gauge takes the measurements of the current epoch.
type gauge struct {
	end    millis
	bytes  uint32 // acked
	minRTT uint16
	strain uint16 // carried from epoch to epoch
	loss   uint16 // a moving average, out of 65,536
}

func (g *gauge) arrived() {
	g.strain -= min(g.strain, 1)
	g.loss -= uint16((uint32(g.loss) + 63) / 64)
}

func (g *gauge) lost() {
	g.strain = min(g.strain+lossWeight, 2*maxStrain)
	g.loss += (math.MaxUint16 - g.loss) / 64
}

// A throttle turns each epoch's measurements into a send rate.
type throttle struct {
	start          millis
	base, nextBase uint16 // the lowest round trip: of late, and since baseAge was 0
	baseAge        uint8
	calm           uint8
	justCut        bool
	queued         bool // the last epoch showed a queue
}

// review ends the epoch, and returns the rate for the next.
func (t *throttle) review(rate int, g *gauge, now, rtt millis) int {
	delivered := int(min(uint64(g.bytes)*1000/uint64(now-t.start), math.MaxInt32/100))
	queue := t.queueDelay(g.minRTT)
	switch {
	case t.justCut: // the packets of this epoch left before the cut
		t.justCut, g.strain = false, 0
	case queue > 0 && t.queued || g.strain >= maxStrain: // one slow epoch may be just a stall
		// Go under what got through, the further the more there is to drain.
		target := delivered * max(85-queue/20, 50) / 100
		if rate != 0 {
			target = min(max(target, rate/2), rate)
		}
		rate, t.justCut, t.calm = max(target, MinRate), true, 0
	case rate != 0 && queue == 0 && g.bytes > 0 && g.strain < maxStrain/2:
		rate += rate/8 + MinRate/8
		if t.calm++; t.calm == calmEpochs {
			rate = 0
		}
	}
	t.queued = queue > 0
	t.start, g.end = now, now+max(rtt, minEpoch)
	g.bytes, g.minRTT = 0, noSample
	return rate
}

// queueDelay returns by how many milliseconds even the quickest round trip of
// an epoch was too slow to be noise.
func (t *throttle) queueDelay(minRTT uint16) int {
	if minRTT == noSample {
		return 0
	}
	t.base, t.nextBase = min(t.base, minRTT), min(t.nextBase, minRTT)
	if t.baseAge++; t.baseAge == baseEpochs {
		t.base, t.nextBase, t.baseAge = t.nextBase, noSample, 0
	}
	return max(int(minRTT-t.base)-int(t.base/8)-delayNoise, 0)
}
