package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/udpsock"
	"github.com/repgraph/repgraph/netcore"
)

const (
	scalingFrames = 100
	scalingLimit  = time.Minute
)

type sendCommand struct {
	Clients    int `default:"1000" help:"How many clients, rounded up to a multiple of 32."`
	PacketSize int `default:"160" help:"The bytes in each packet."`
}

func (c sendCommand) Validate() error {
	if c.Clients < 1 || c.Clients > maxClients || c.PacketSize < 0 || c.PacketSize > netcore.MaxPacket {
		return fmt.Errorf("use 1 to %d clients, and packets of 0 to %d bytes", maxClients, netcore.MaxPacket)
	}
	return nil
}

func (c sendCommand) Run(ctx context.Context) error {
	r, err := measureScaling(ctx, c.Clients, c.PacketSize)
	if err != nil {
		return err
	}
	return printJSON(r)
}

// A scalingReport has the wall time from a frame's first Send until its packets
// have left, for each packet. Each is the median of frames that took turns.
type scalingReport struct {
	OneCore  float64 `json:"one_core_us_per_packet"`
	TwoCores float64 `json:"two_cores_us_per_packet"`
	Speedup  float64 `json:"two_cores_over_one"`
}

func measureScaling(ctx context.Context, clients, packetSize int) (r scalingReport, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	ctx, stop := context.WithTimeout(ctx, scalingLimit)
	defer stop()
	rigs := []*sendRig{{cores: 1}, {cores: 2}}
	for _, rig := range rigs {
		defer rig.close()
		if err := rig.open(ctx, clients, packetSize); err != nil {
			return r, err
		}
		context.AfterFunc(ctx, rig.closeSockets) // a lost packet would be awaited for ever
	}
	for range scalingFrames {
		for _, rig := range rigs {
			if err := rig.timeFrame(); err != nil {
				return r, fmt.Errorf("a frame's packets did not all arrive: %w", errors.Join(ctx.Err(), err))
			}
		}
	}
	r.OneCore, r.TwoCores = median(rigs[0].times), median(rigs[1].times)
	r.Speedup = r.OneCore / r.TwoCores
	return r, nil
}

// A sendRig is a listener with clients that only listen. Reading all their
// packets would take a share of the cores, so the clock stops when a few clients,
// one after each group, have theirs. The others' are then read, and counted.
type sendRig struct {
	cores           int
	server          *linkServer
	markers, others []*group
	batch           []udpsock.Datagram
	times           []float64 // µs a packet
}

func (r *sendRig) open(ctx context.Context, clients, packetSize int) error {
	runtime.GOMAXPROCS(r.cores)
	server, err := newLinkServer(packetSize)
	if err != nil {
		return err
	}
	r.server, r.batch = server, udpsock.NewBatch(groupSize, maxDatagram)
	bots := botsCommand{Address: server.addr().(*net.UDPAddr).AddrPort(), Protocol: linkProtocol}
	newPlayer := func() player { return fixedPlayer{} }
	for ; server.clients() < clients; server.poll() {
		others, err := bots.dialGroup(ctx, 0, groupSize-1, newPlayer)
		if err != nil {
			return err
		}
		r.others = append(r.others, others)
		marker, err := bots.dialGroup(ctx, 0, 1, newPlayer)
		if err != nil {
			return err
		}
		r.markers = append(r.markers, marker)
	}
	return nil
}

func (r *sendRig) timeFrame() error {
	runtime.GOMAXPROCS(r.cores)
	start := time.Now()
	r.server.send()
	if err := r.await(r.markers); err != nil {
		return err
	}
	r.times = append(r.times, 1e6*time.Since(start).Seconds()/float64(r.server.clients()))
	return r.await(r.others)
}

// await reads a packet for each bot. It starts from the last group, so that it seldom has to wake.
func (r *sendRig) await(groups []*group) error {
	for _, g := range slices.Backward(groups) {
		for missing := len(g.bots); missing > 0; {
			n, err := g.conn.Read(r.batch)
			if err != nil {
				return err
			}
			missing -= g.take(r.batch[:n])
		}
	}
	return nil
}

func (r *sendRig) closeSockets() {
	for _, g := range slices.Concat(r.markers, r.others) {
		g.leave()
	}
}

func (r *sendRig) close() {
	r.closeSockets()
	if r.server != nil {
		_ = r.server.listener.Close() // the measuring is over
	}
}
