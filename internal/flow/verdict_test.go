package flow

import (
	"errors"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

func TestLossIsDeclaredOnceALaterPacketIsAcked(t *testing.T) {
	p := newPair(t, 1, path{})
	p.a.say(p.now)
	p.b.take(p.a.say(p.now), p.now)
	p.b.answer(p.now)
	must(t, p.a.Tick(p.now))
	if p.a.Settled() != 0 || !p.a.Acked(2) {
		t.Fatalf("settled %d, acked %v: a packet of the same instant proves no loss", p.a.Settled(), p.a.Acked(2))
	}

	p.now += frame
	p.b.take(p.a.say(p.now), p.now)
	p.b.answer(p.now)
	must(t, p.a.Tick(p.now))
	if p.a.Settled() != 3 || p.a.Acked(1) || !p.a.Acked(3) || p.a.Acked(4) {
		t.Fatalf("settled %d, want 3 with only the first lost", p.a.Settled())
	}
}

func TestLastPacketIsLostByTimeOut(t *testing.T) {
	p := newPair(t, 1, path{delay: 50 * ms})
	p.a.demand = 3000
	p.run(2 * time.Second)
	p.a.demand, p.b.paused = 0, true
	p.a.say(p.now)
	last := p.a.out.last
	p.runUntil(time.Second, func() bool { return p.a.Settled() >= last })
}

func TestPacketOpenedButNotAcceptedIsNeitherAckedNorADuplicate(t *testing.T) {
	p := newPair(t, 1, path{})
	packet := p.a.say(p.now)
	for range 2 {
		_, err := p.b.Open(packet)
		must(t, err)
	}
	p.b.answer(p.now)
	if p.a.Acked(1) {
		t.Fatal("acked")
	}
}

func TestAckOnlyPacketsCallForNoAckAndAreNeverLost(t *testing.T) {
	p := newPair(t, 1, path{loss: 0.25, delay: 20 * ms})
	p.run(time.Minute)
	if s := p.a.Stats(); s.PacketsSent > 4*60 || s.PacketsSent < 3*60 || s.PacketsLost > 0 || s.SendRate > 0 {
		t.Fatalf("an idle minute gave %+v", s)
	}
}

func TestAckIsDueAtOnceAndRepeatedOnce(t *testing.T) {
	p := newPair(t, 1, path{})
	p.run(frame)
	p.b.take(p.a.say(p.now), p.now)
	before := p.b.Stats().PacketsSent
	p.run(7 * frame)
	if n := p.b.Stats().PacketsSent - before; n != 2 {
		t.Fatalf("%d acks, want 2", n)
	}
}

func TestOneAckCoversALongBurst(t *testing.T) {
	for _, c := range []struct{ burst, loseEvery Seq }{{Window, Window + 1}, {1000, 3}} {
		p := newPair(t, 1, path{})
		for seq := Seq(1); seq <= c.burst; seq++ {
			if packet := p.a.say(p.now); seq%c.loseEvery != 0 {
				p.b.take(packet, p.now)
			}
		}
		if n := len(p.b.Start(nil)); n > MaxHeader {
			t.Fatalf("header of %d bytes", n)
		}
		p.b.answer(p.now)
		for seq := Seq(1); seq <= c.burst; seq++ {
			if p.a.Acked(seq) != p.b.accepted[seq] {
				t.Fatalf("%+v: wrong verdict on %d", c, seq)
			}
		}
	}
}

func TestLostAcksRarelyCauseFalseLosses(t *testing.T) {
	p := newPair(t, 1, path{loss: 0.25, delay: 50 * ms})
	p.a.demand = 3000
	p.run(100 * time.Second)
	if s := p.a.Stats(); p.a.falseLosses > 10 || s.PacketsLost < 600 || s.Loss < 0.1 || s.Loss > 0.4 {
		t.Fatalf("%d false losses; %+v", p.a.falseLosses, s)
	}
}

func TestAllowanceGrowsOnlyWithReordering(t *testing.T) {
	p := newPair(t, 1, path{loss: 0.2, delay: 50 * ms})
	p.a.demand = 3000
	p.run(20 * time.Second)
	if p.a.reorder.allowance != 0 {
		t.Fatalf("loss alone gave an allowance of %d ms", p.a.reorder.allowance)
	}
	p.a.path.loss, p.a.path.jitter = 0, 150*ms
	p.run(10 * time.Second)
	before := p.a.Stats().PacketsLost
	p.run(30 * time.Second)
	if n := p.a.Stats().PacketsLost - before; n > 10 {
		t.Fatalf("%d of 900 reordered packets were called lost", n)
	}
}

func TestNumbersWrapWithoutFalseAcksOrRepeats(t *testing.T) {
	p := newPair(t, 1, path{loss: 0.03, duplication: 0.03, delay: 10 * ms, jitter: 40 * ms})
	for _, e := range []*end{p.a, p.b} { // close to where both numbers on the wire wrap
		const start = seqMask - 20_000
		e.out, e.acked = sentPacketHistory{released: start, settled: start, last: start}, start
		e.in.newest, e.in.rangeLength = start, 1
		e.in.older = new([receiveWindow / 64]uint64)
		e.clock.now = 1<<32 - 5000
		e.receivedAt, e.sentAt, e.epoch.end = e.clock.now, e.clock.now, e.clock.now
	}
	var old [][]byte
	for i := range 700 {
		for range 100 {
			p.a.path.send(p.a.say(p.now), p.now, p.rng)
			p.b.path.send(p.b.say(p.now), p.now, p.rng)
		}
		old = append(old, p.b.say(p.now))
		p.a.take(old[i], p.now)
		p.a.take(old[p.rng.IntN(i+1)], p.now)
		p.a.take(old[0], p.now)
		p.run(frame)
	}
	if s := p.a.Stats(); s.PacketsLost > 7000 || s.Duplicates < 1400 || p.a.Settled() < seqMask+49_000 {
		t.Fatalf("settled %d; %+v", p.a.Settled(), s)
	}
}

func TestAckOfAPacketNeverSentIsMalformed(t *testing.T) {
	p := newPair(t, 1, path{})
	p.a.say(p.now)
	for _, packet := range [][]byte{{0x10, 0, 0, 2, 0, 1}, {0x10, 0, 0, 1, 0, 2}, {0x10, 0, 0, 0xff, 0xff, 1}} {
		if _, err := p.a.Open(packet); !errors.Is(err, ErrMalformed) {
			t.Errorf("% x: %v", packet, err)
		}
	}
}

func TestPeerThatNeverAcksClosesTheWindowBeforeAcksTurnAmbiguous(t *testing.T) {
	p := newPair(t, 1, path{})
	for p.a.Writable() {
		p.a.say(p.now)
	}
	if n := p.a.Stats().PacketsSent; n != Window {
		t.Fatalf("%d packets fit the window", n)
	}
	for p.a.out.last <= maxLead {
		p.a.write(nil, 0, p.now)
	}
	wantReason(t, p.a.Tick(p.now), netcore.TimedOut)
}

func TestSilentPeerTimesOutButOurOwnStallDoesNot(t *testing.T) {
	var c Conn
	c.Init(&Config{}, 0)
	must(t, c.Tick(time.Hour))

	c.Init(&Config{}, 0)
	for now := time.Duration(0); now < 10*time.Second; now += frame {
		must(t, c.Tick(now))
	}
	wantReason(t, c.Tick(10*time.Second), netcore.TimedOut)
}

func TestRoundTripIsMeasuredOnASlowPath(t *testing.T) {
	for _, rtt := range []time.Duration{100 * ms, time.Second, 3 * time.Second} {
		p := newPair(t, 1, path{delay: rtt / 2})
		p.a.demand = 3000
		p.run(20 * time.Second)
		if got := p.a.RTT(); got < rtt || got > rtt+2*frame+ms {
			t.Errorf("measured %v of %v", got, rtt)
		}
	}
}
