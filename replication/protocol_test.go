package replication_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// The game of the example in docs/protocol.md.

type hero struct {
	Pos    [2]float32 `rep:"position,step=0.5"`
	Health uint8
}

type torch struct{ Lit bool }

type shout struct{ Volume uint8 }

var (
	tiny    = replication.NewSchema("tiny")
	heroes  = replication.NewClass[hero](tiny, "Hero", replication.Defaults(hero{Health: 100}))
	torches = replication.NewClass[torch](tiny, "Torch", replication.Subobject())
	shouts  = replication.NewActorCall[shout](heroes, "Shout", replication.Unreliable)
	taunts  = replication.NewActorCommand[shout](heroes, "Taunt", replication.Unreliable)

	statue      = replication.Placement{Name: "s"}
	statueState = hero{Pos: [2]float32{4, 0}, Health: 1}
)

// tinyExchange returns what a real server sends in the example.
func tinyExchange(t *testing.T) []unit {
	w := newWorldWith(t, tiny, replication.ServerConfig{})
	client := w.dialPeer()
	step := func(frames int) {
		for range frames {
			w.server.Send(w.now, w.network)
			client.step(w.now)
			w.server.Receive(w.now, w.network)
		}
	}
	client.step(w.now, helloOf(t, tiny), unit{asMessage, []byte{2, 0b111}}) // and it has placed actors
	w.server.Receive(w.now, w.network)

	pawn := heroes.Spawn(w.server, hero{Pos: [2]float32{1, -1}, Health: 100})
	w.clients[0].conn.Possess(pawn)
	step(2)
	pawn.Edit().Pos[0] += 1.5
	must(t, shouts.ToAll(pawn, shout{Volume: 9}))
	step(1)
	lit := torches.Attach(pawn, torch{Lit: true})
	step(1)
	lit.Destroy()
	must(t, pawn.Teleport())
	step(1)
	placed := heroes.Place(w.server, statue, statueState)
	placed.Edit().Health = 2
	step(2)
	placed.Destroy()
	step(3)
	return client.got
}

func TestProtocolPageHoldsTheBytesThatBothSidesSend(t *testing.T) {
	page, err := os.ReadFile("../docs/protocol.md")
	must(t, err)
	fromServer := tinyExchange(t)

	s := newStage(t, tiny, replication.ClientConfig{})
	_, err = heroes.PlaceReplica(s.Client, statue, statueState)
	must(t, err)
	for _, u := range fromServer {
		s.play(u)
	}
	s.wantEvents("enter Hero", "call Shout", "enter Torch", "leave Torch: destroyed", "enter Hero", "leave Hero: destroyed")
	pawn := slices.Collect(heroes.Replicas(s.Client))[0]
	want(t, "the pawn", pawn.Get(), hero{Pos: [2]float32{2.5, -1}, Health: 100})
	must(t, errors.Join(taunts.Send(pawn, shout{Volume: 7}), s.LoadLevel("cave")))
	s.play()
	s.play()

	for from, units := range map[string][]unit{"server": fromServer, "client": s.server.got} {
		var printed, sent []string
		for _, row := range regexp.MustCompile("(?m)^\\| "+from+" \\| (\\w+ \\| `.*?`) \\|").FindAllSubmatch(page, -1) {
			printed = append(printed, string(row[1]))
		}
		for _, u := range units {
			sent = append(sent, u.String())
		}
		if !slices.Equal(printed, sent) {
			t.Errorf("the page differs from what the %s sends, which is:\n%s", from, strings.Join(sent, "\n"))
		}
	}

	var printed bytes.Buffer
	must(t, json.Compact(&printed, regexp.MustCompile("(?s)```json(.*?)```").FindSubmatch(page)[1]))
	description, err := json.Marshal(tiny)
	must(t, err)
	want(t, "the page's description", printed.String(), string(description))
}

func TestServerRefusesAnotherVersionAndAClientThatNeverSaysHello(t *testing.T) {
	w := newWorld(t, "")
	old, mute, hello := w.dialPeer(), w.dialPeer(), helloOf(t, game)
	hello.data[1] ^= 0b110 // version 2 becomes 1
	old.step(w.now, hello)
	for range 11 * second {
		w.step(1)
		old.step(w.now)
		mute.step(w.now)
	}

	wantReason(t, old.closed, netcore.Incompatible, "version 2 and the client 1")
	wantReason(t, mute.closed, netcore.TimedOut, "hello")
}

func TestServerSkipsAndCountsMalformedMessagesAndCommands(t *testing.T) {
	w := newWorld(t, "")
	var got []Move
	moves.Handle(w.server, func(_ *replication.Conn, m Move) { got = append(got, m) })
	move := func(number uint64, dxPlusTen byte) unit {
		var out bitio.Writer
		out.Uvarint(number)
		out.Uvarint(0) // no reliable one comes before it
		out.Uvarint(3) // Chat, Creak, Label, Move
		out.Bytes([]byte{dxPlusTen})
		return unit{asPayload, out.Data()}
	}
	unknownKind, namelessLevel, outOfRange := unit{asMessage, []byte{99}}, unit{asMessage, []byte{2, 0b100}}, move(1, 21)

	client := w.dialPeer()
	client.step(w.now, helloOf(t, game), unknownKind, namelessLevel, outOfRange, move(2, 20))
	w.step(1)

	want(t, "malformed input", w.server.Stats().Malformed, 3)
	want(t, "commands", got, []Move{{DX: 10}})
}

func TestClientRefusesARecordThatSetsASubobjectTwice(t *testing.T) {
	const add, change, remove = 1, 2, 3
	extended := func(steps ...[2]uint64) unit {
		var out bitio.Writer
		out.Uvarint(2) // the frame
		out.Uvarint(1) // its lag
		out.Bits(1, 5) // the width of a channel
		out.Bits(0, 1) // z is up
		out.Bits(2, 3) // Extended
		out.Bits(1, 1) // on channel 1,
		out.Bits(0, 5) // with neither field, no teleport and no carrier
		for _, step := range steps {
			out.Bits(step[0], 2)
			if step[0] == add {
				out.Bits(0, 1) // to the actor
			}
			if step[0] != remove {
				out.Uvarint(1) // Torch
			}
			layout.WriteID(&out, layout.ID(step[1]))
			switch step[0] {
			case add:
				out.Bits(0, 3) // not placed, and as the defaults
			case change:
				out.Bits(0, 1) // no field
			}
		}
		out.Bits(0, 2)
		return unit{asPayload, out.Data()}
	}
	opening := tinyExchange(t)[:2]
	for _, c := range []struct {
		steps   [][2]uint64
		torches int
	}{
		{[][2]uint64{{add, 3072}, {add, 2048}}, 2},
		{[][2]uint64{{remove, 2048}, {add, 2048}}, 1},
		{[][2]uint64{{add, 2048}, {add, 3072}, {add, 2048}}, 0},
		{[][2]uint64{{add, 2048}, {remove, 2048}, {change, 2048}}, 0},
	} {
		s := newStage(t, tiny, replication.ClientConfig{})
		s.play(opening...)
		s.play(extended(c.steps...))

		want(t, fmt.Sprint("torches after ", c.steps), len(slices.Collect(torches.Replicas(s.Client))), c.torches)
		must(t, s.Err())
	}
}

func TestClientEndsTheLinkAtAMalformedMessageOrParcel(t *testing.T) {
	for _, kind := range []unitKind{asMessage, asParcel} {
		s := newStage(t, game, replication.ClientConfig{})
		s.play(unit{kind, []byte{0}})
		s.play()

		wantReason(t, s.Err(), netcore.Broken, "from the server")
		wantReason(t, s.server.closed, netcore.Broken, "from the server")
	}
}
