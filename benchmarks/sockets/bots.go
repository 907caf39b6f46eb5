package main

import (
	"bufio"
	"context"
	"io"
	"math"
	"net/netip"
	"os"
	"runtime"
	"sync"
	"time"
)

// A protocol is how much a server expects of its clients.
type protocol string

const (
	gameProtocol protocol = "game" // a handshake, acks and inputs
	linkProtocol protocol = "link" // a handshake, and then any packets
	bareProtocol protocol = "bare" // sealed datagrams alone
)

// botsCommand is the second process. It measures from the first line on its
// standard input to the end of that, and then prints a botsReport.
type botsCommand struct {
	Address   netip.AddrPort
	Clients   int
	Protocol  protocol `enum:"game,link,bare" default:"game"`
	ReplySize int      // unless the game decides it
}

type botsReport struct {
	// Whole counts the bots that ended connected. The real client must also hold its pawn.
	Whole int `json:"whole"`
	// PacketRate is the packets a second that the bot that got fewest got.
	PacketRate float64 `json:"least_packets_per_second"`
	Cores      float64 `json:"cores"`
}

// A team is some clients that play their frames together: a group, or the witness.
type team interface {
	run(ctx context.Context, firstFrame time.Time)
	tally(*botTally)
}

type botTally struct{ whole, leastPackets int }

func (t *botTally) add(packets int, whole bool) {
	t.leastPackets = min(t.leastPackets, packets)
	if whole {
		t.whole++
	}
}

func tally(teams []team) botTally {
	t := botTally{leastPackets: math.MaxInt}
	for _, team := range teams {
		team.tally(&t)
	}
	return t
}

func (c botsCommand) Run(ctx context.Context) error {
	runtime.GOMAXPROCS(max(1, runtime.NumCPU()/2))
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	var teams []team
	epoch := time.Now()
	err := c.dial(ctx, func(t team) {
		// Real clients do not all send at one instant, so the teams spread over the frame.
		offset := frameTime * time.Duration(len(teams)) / time.Duration(c.Clients/groupSize+2)
		first := epoch.Add(time.Since(epoch).Truncate(frameTime) + frameTime + offset)
		teams = append(teams, t)
		running.Go(func() { t.run(ctx, first) })
	})
	if err != nil {
		return err
	}

	in := bufio.NewReader(os.Stdin)
	_, _ = in.ReadString('\n') // an error ends the run too
	tally(teams)
	start, startCPU := time.Now(), cpuTime()
	_, _ = io.Copy(io.Discard, in)
	t, seconds := tally(teams), time.Since(start).Seconds()
	return printJSON(botsReport{t.whole, float64(t.leastPackets) / seconds, (cpuTime() - startCPU).Seconds() / seconds})
}

// dial connects all the clients, and starts each team as soon as it is in.
func (c botsCommand) dial(ctx context.Context, start func(team)) error {
	dialled := 0
	newPlayer := func() player { return make(fixedPlayer, c.ReplySize) }
	if c.Protocol == gameProtocol {
		script, err := newScript()
		if err != nil {
			return err
		}
		newPlayer = func() player { return newScriptedPlayer(script) }
		w, err := dialWitness(ctx, c.Address.String())
		if err != nil {
			return err
		}
		start(w)
		dialled++
	}
	for ; dialled < c.Clients; dialled += groupSize {
		g, err := c.dialGroup(ctx, dialled, min(groupSize, c.Clients-dialled), newPlayer)
		if err != nil {
			return err
		}
		start(g)
	}
	return nil
}

func (c botsCommand) dialGroup(ctx context.Context, first, size int, newPlayer func() player) (*group, error) {
	socket, err := bindLoopback()
	if err != nil {
		return nil, err
	}
	var ciphers []*linkCipher
	if c.Protocol == bareProtocol {
		for i := range size {
			ciphers = append(ciphers, bareCipher(uint32(first+i)))
		}
	} else if ciphers, err = shakeHands(ctx, socket, c.Address, size); err != nil {
		socket.Close()
		return nil, err
	}
	conn, err := batched(socket, botBufferSize)
	if err != nil {
		return nil, err
	}
	return newGroup(conn, c.Address, ciphers, newPlayer), nil
}
