package shardsim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/predict"
	"github.com/repgraph/repgraph/replication"
)

// A player is a client, with what the oracle knows of it.
type player struct {
	*replication.Client
	run       *run
	number    int32
	name      string
	link      *replication.Redialer
	stride    stride
	predicted *predict.Actor[unit]

	joins   []deed
	hasLeft bool
	ends    int // of its connections
	ordered uint32
	ran     []numbered
	asked   int // and not answered

	vetoes      map[replication.ID]deed
	shown       map[replication.ID]stamp
	farAt       map[replication.ID]time.Time // when each was last near the edge of its range, or beyond
	heard       map[uint32]bool
	lastWhisper *call
	lastHeralds map[*server]uint32
	// wentBack says that it has been shown an earlier version of an actor.
	wentBack, wasTold bool
	corrections       int // before the mishaps
}

func (r *run) addPlayer() {
	p := &player{
		run: r, number: int32(len(r.players) + 1), name: fmt.Sprint("player ", len(r.players)+1),
		vetoes: map[replication.ID]deed{}, shown: map[replication.ID]stamp{}, farAt: map[replication.ID]time.Time{},
		heard: map[uint32]bool{}, lastHeralds: map[*server]uint32{},
	}
	var err error
	p.Client, err = replication.NewClient(first.Schema, replication.ClientConfig{Timeout: 4 * time.Second, Logger: r.logger(p.name)})
	r.must(err)
	p.link = p.Redial(p.dial, replication.RedialConfig{
		Inline: true, Retry: func(netcore.Reason, int) (time.Duration, bool) { return 300 * time.Millisecond, true },
	})
	p.predicted = predict.New(p.Client, first.units, first.strides, walk)
	first.strides.Sample(p.Client, func() stride { return p.stride })
	p.OnFault(func(err error) { r.note(soundness, "%s reports: %v", p.name, err) })
	p.OnRollback(func() { p.wasTold = true })
	p.OnBack(func() {
		r.reached["back"]++
		if r.hasHadOutage() { // its new gateway may be behind its last
			clear(p.shown)
		}
	})
	p.OnDisconnect(p.checkDisconnect)
	first.units.OnLeave(p.Client, func(u replication.Replica[unit], why graph.Reason) { p.checkLeave(u.ID(), why) })
	first.banners.OnLeave(p.Client, func(b replication.Replica[banner], why graph.Reason) { p.checkLeave(b.ID(), why) })
	first.whispers.Handle(p.Client, p.checkCall)
	first.heralds.Handle(p.Client, p.checkCall)
	first.nudges.Handle(p.Client, func(_ replication.Replica[unit], n serial) { p.checkCall(n) })
	r.players = append(r.players, p)
}

func (r *run) playerOf(c *replication.Conn) *player {
	return r.players[slices.IndexFunc(r.players, func(p *player) bool { return p.name == c.Peer().Identity })]
}

func (p *player) dial(context.Context) (netcore.Transport, error) {
	g := pick(p.run, p.run.gateways)
	if g.hasEnded {
		return nil, errors.New("nobody listens there")
	}
	p.run.log("%s dials %s", p.name, g.name)
	return g.network.Dial(memory.DialConfig{Identity: p.name, Conditions: p.run.linkFaults})
}

func (p *player) step() {
	r := p.run
	if !r.isActive {
		p.stride = stride{}
	} else if r.often(0.3) {
		p.stride = r.someStride()
	}
	p.Receive(r.now, p.link)
	p.checkReplicas()
	if r.isActive && p.Connected() && r.often(4) {
		p.ordered++
		r.must(first.orders.Send(p.Client, serial{p.ordered}))
	}
	if r.isActive && p.Connected() && r.often(1) {
		p.ask(serial{r.Uint32()})
	}
	p.Send(r.now, p.link)
}

func (p *player) ask(question serial) {
	p.asked++
	p.run.must(first.questions.Send(p.Client, question, func(answer serial, err error) {
		if p.asked--; err == nil && answer != question || err != nil && !p.run.hasHadOutage() && !p.run.hasLostAGateway() {
			p.run.note(once, "%s asks %v, and gets %v, %v", p.name, question, answer, err)
		}
	}))
}
