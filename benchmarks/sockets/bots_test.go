package main

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"
)

// playUntil runs a server and its bots in this process, until done says so in one of the server's frames.
func playUntil(t *testing.T, s server, clients int, done func(traffic, botTally) bool) {
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
	defer stop()
	serving, stopServing := context.WithCancel(t.Context())
	var (
		server, bots sync.WaitGroup
		mu           sync.Mutex
		teams        []team
		finished     bool
	)
	server.Go(func() {
		err := s.run(serving, func() {
			mu.Lock()
			defer mu.Unlock()
			if !finished && s.clients() == clients && done(s.count(), tally(teams)) {
				finished = true
				stop()
			}
		})
		if err != nil {
			t.Error(err)
		}
	})
	command := botsCommand{s.addr().(*net.UDPAddr).AddrPort(), clients, s.protocol(), 12}
	err := command.dial(ctx, func(joined team) {
		mu.Lock()
		defer mu.Unlock()
		teams = append(teams, joined)
		bots.Go(func() { joined.run(ctx, time.Now()) })
	})
	bots.Wait()
	stopServing()
	server.Wait()
	if err != nil || !finished {
		t.Errorf("the bots did not get there: %v", err)
	}
}

func TestBotsJoinTheGameAndItHandlesTheirInputs(t *testing.T) {
	const clients = groupSize + 8
	s, err := newGameServer()
	if err != nil {
		t.Fatal(err)
	}
	playUntil(t, s, clients, func(server traffic, bots botTally) bool {
		return bots.whole == clients && server.inputs > 5*clients && server.inputs > server.received/2
	})
}

func TestBotsAndTheBareServerHearEachOther(t *testing.T) {
	const clients = groupSize + 8
	s, err := newBareServer(clients, 100, true)
	if err != nil {
		t.Fatal(err)
	}
	playUntil(t, s, clients, func(server traffic, bots botTally) bool {
		return bots.whole == clients && bots.leastPackets > 0 && server.bytesReceived >= 12*clients
	})
}
