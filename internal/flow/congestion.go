package flow

import "math"

// Random loss and a longer route look like congestion, and no cut cures them. So
// the rate has a floor, in bytes a second. It is usualFloor, until the path shows
// that it cannot carry even that.
const (
	usualFloor = 16_000
	// MinRate is the least of [Conn.Rate].
	MinRate = 1000
)

const (
	// The rate is reviewed once an epoch: this long, or a round trip up to maxEpoch.
	minEpoch millis = 250
	maxEpoch millis = 1000
	// calmEpochs in a row without congestion lift the limit.
	calmEpochs = 32
	// delayNoise is above the two frames of polling that samples may carry.
	delayNoise = 80
	// lowestRTTEpochs is how often the lowest round trip is learned afresh, so that
	// a longer route is not taken for a queue for ever.
	lowestRTTEpochs = 40

	// A loss adds lossWeight to the loss score and an ack takes one off, so loss score
	// builds up only above one loss in eight. Chance alone does not take 5%
	// loss to maxStrain.
	lossWeight   = 7
	maxLossScore = 96

	// heavyLoss, out of 65,536, is more than the paths that we serve lose at random.
	heavyLoss = math.MaxUint16 * 2 / 5

	noSample = math.MaxUint16
)

// A epochStats takes the measurements of the current epoch.
type epochStats struct {
	end       millis
	bytes     uint32 // acked
	minRTT    uint16
	lossScore uint16 // carried from epoch to epoch
	loss      uint16 // a moving average, out of 65,536
}

func (g *epochStats) arrived() {
	g.lossScore -= min(g.lossScore, 1)
	g.loss -= uint16((uint32(g.loss) + 63) / 64)
}

func (g *epochStats) lost() {
	g.lossScore = min(g.lossScore+lossWeight, 2*maxLossScore)
	g.loss += (math.MaxUint16 - g.loss) / 64
}

// A rateController turns each epoch's measurements into a send rate.
type rateController struct {
	start                    millis
	sentBefore               uint64 // the bytes sent before this epoch
	floor                    int32
	lastQueue                int32  // the delay that the last epoch showed
	lowestRTT, nextLowestRTT uint16 // the lowest round trip: of late, and since lowestRTTAge was 0
	lowestRTTAge             uint8
	calm                     uint8
	justCut                  bool
}

// review ends the epoch, and returns the rate for the next. Sent counts all the
// bytes of the connection.
func (t *rateController) review(rate int, g *epochStats, sent uint64, now, rtt millis) int {
	perSecond := func(bytes uint64) int { return int(min(bytes*1000/uint64(now-t.start), math.MaxInt32/100)) }
	delivered, offered := perSecond(uint64(g.bytes)), perSecond(sent-t.sentBefore)
	queue := t.queueDelay(g.minRTT)
	t.moveFloor(delivered, offered, queue, g.loss)
	floor := int(t.floor)
	switch {
	case t.justCut: // the packets of this epoch left before the cut
		t.justCut, g.lossScore = false, 0
	case queue > 0 && t.lastQueue > 0 || g.lossScore >= maxLossScore: // one slow epoch may be just a stall
		// Go under what got through, the further the more there is to drain.
		target := delivered * max(85-queue/20, 50) / 100
		if rate != 0 && floor == usualFloor {
			target = max(target, rate/2)
		}
		if rate != 0 {
			target = min(target, rate)
		}
		rate, t.justCut, t.calm = target, true, 0
	case rate != 0 && queue == 0 && g.bytes > 0 && g.lossScore < maxLossScore/2:
		rate += rate/8 + floor/8
		t.calm++
	}
	if rate != 0 || t.justCut {
		rate = max(rate, floor)
	}
	if t.calm == calmEpochs {
		rate, t.calm, t.floor = 0, 0, usualFloor
	}
	if g.minRTT != noSample {
		t.lastQueue = int32(queue)
	}
	t.start, t.sentBefore, g.end = now, sent, now+min(max(rtt, minEpoch), maxEpoch)
	g.bytes, g.minRTT = 0, noSample
	return rate
}

// moveFloor lowers the floor when the path clearly carries less than it is given:
// its queue keeps growing, or it loses more than chance would. Otherwise the
// floor creeps back up.
func (t *rateController) moveFloor(delivered, offered, queue int, loss uint16) {
	short := delivered > 0 && delivered < offered*9/10
	growing := t.lastQueue > 0 && queue > int(t.lastQueue)
	switch {
	case short && (growing || loss > heavyLoss):
		t.floor = min(max(int32(delivered/2), MinRate), t.floor)
	case queue == 0:
		t.floor = min(t.floor+t.floor/64, usualFloor)
	}
}

// queueDelay returns by how many milliseconds even the quickest round trip of
// an epoch was too slow to be noise.
func (t *rateController) queueDelay(minRTT uint16) int {
	if minRTT == noSample {
		return 0
	}
	t.lowestRTT, t.nextLowestRTT = min(t.lowestRTT, minRTT), min(t.nextLowestRTT, minRTT)
	t.lowestRTTAge++
	if t.lowestRTTAge == lowestRTTEpochs {
		t.lowestRTT, t.nextLowestRTT, t.lowestRTTAge = t.nextLowestRTT, noSample, 0
	}
	return max(int(minRTT-t.lowestRTT)-int(t.lowestRTT/8)-delayNoise, 0)
}
