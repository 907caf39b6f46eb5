package main

import (
	"time"

	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/netcore"
)

// A player is what a bot does with its packets.
type player interface {
	take(packet []byte, now time.Duration)
	// reply returns the frame's packet, which is good until the next call.
	reply(now time.Duration) []byte
	connected() bool
}

// A fixedPlayer sends the same bytes in every frame, to a server that has no game.
type fixedPlayer []byte

func (fixedPlayer) take([]byte, time.Duration)   {}
func (p fixedPlayer) reply(time.Duration) []byte { return p }
func (fixedPlayer) connected() bool              { return true }

// A scriptedPlayer looks like a client to the game. It acks and sends an input
// in every frame, but reads no state.
type scriptedPlayer struct {
	script   *script
	conn     flow.Conn
	packet   []byte
	inputs   int
	welcomed bool
	failed   bool
}

var flowConfig = flow.Config{MaxFragmentedIn: flow.DefaultMaxFragmented}

func newScriptedPlayer(s *script) *scriptedPlayer {
	p := &scriptedPlayer{script: s}
	p.conn.Init(&flowConfig, 0)
	_, _ = p.conn.Send(s.hello) // the queue is empty
	return p
}

func (p *scriptedPlayer) take(packet []byte, now time.Duration) {
	opened, err := p.conn.Open(packet)
	if err != nil {
		return
	}
	if p.conn.Accept(&opened, now) != nil {
		p.failed = true
	}
	for _, ok := p.conn.Next(); ok; _, ok = p.conn.Next() {
		p.welcomed = true
	}
	for _, ok := p.conn.NextFragmented(); ok; {
		_, ok = p.conn.NextFragmented()
	}
}

func (p *scriptedPlayer) reply(now time.Duration) []byte {
	if p.conn.Tick(now) != nil {
		p.failed = true
	}
	p.conn.Release(p.conn.Settled())
	p.packet = p.conn.Start(p.packet[:0])
	if p.welcomed && p.conn.Writable() {
		p.packet = append(p.packet, p.script.payload(p.inputs)...)
		p.inputs++
	}
	p.packet, _ = p.conn.Finish(p.packet, netcore.MaxPacket, now)
	return p.packet
}

func (p *scriptedPlayer) connected() bool { return p.welcomed && !p.failed }
