package replication_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

const (
	grace        = 5 * second // frames
	shortWait    = second     // the time-out of both sides, in frames
	graceTime    = 5 * time.Second
	shortTimeout = time.Second
)

// A patientWorld has a grace period, and notes what both sides hear of their connections.
type patientWorld struct {
	*world
	heard map[string][]string // by "server" or the client's name
}

func newPatientWorld(t testing.TB, config replication.ServerConfig) patientWorld {
	config.Grace, config.Timeout, config.Workers = graceTime, shortTimeout, 1
	w := patientWorld{newWorldWith(t, game, config), map[string][]string{}}
	w.server.OnJoin(func(*replication.Conn) { w.hear("server", "join") })
	w.server.OnAway(func(*replication.Conn, netcore.Reason) { w.hear("server", "away") })
	w.server.OnBack(func(*replication.Conn) { w.hear("server", "back") })
	w.server.OnLeave(func(_ *replication.Conn, why netcore.Reason) { w.hear("server", "leave: "+why.Code.String()) })
	return w
}

func (w patientWorld) hear(who, what string) { w.heard[who] = append(w.heard[who], what) }

// player returns a client that has joined, and forgets what was heard of that.
func (w patientWorld) player() *client {
	c := w.newClient(replication.ClientConfig{Timeout: shortTimeout}).join(here)
	c.OnConnect(func() { w.hear(c.name, "connect") })
	c.OnAway(func(error) { w.hear(c.name, "away") })
	c.OnBack(func() { w.hear(c.name, "back") })
	c.OnDisconnect(func(error) { w.hear(c.name, "disconnect") })
	w.step(3)
	c.events = nil
	delete(w.heard, "server")
	return c
}

func (w patientWorld) wantHeard(who string, events ...string) {
	w.t.Helper()
	want(w.t, "what "+who+" has heard", w.heard[who], events)
	delete(w.heard, who)
}

// requests returns the client's requests to resume, without repeats.
func (c *client) requests() [][]byte {
	asked := slices.DeleteFunc(slices.Clone(c.up.all), func(packet []byte) bool { return !wire.IsResumePacket(packet) })
	return slices.CompactFunc(asked, bytes.Equal)
}

// isRefused shows a request to the server on a new link, and reports whether it is told to join anew.
func (w patientWorld) isRefused(identity string, request []byte) bool {
	var answers [][]byte
	link, err := w.network.Dial(memory.DialConfig{Identity: identity, Tap: func(to memory.Direction, packet []byte) {
		if to == memory.ToClient {
			answers = append(answers, bytes.Clone(packet))
		}
	}})
	must(w.t, err)
	asker := newPeer(link)
	link.Poll(w.now, asker)
	asker.link.Send(request)
	w.step(2)
	link.Cut()
	return len(answers) == 1 && bytes.Equal(answers[0], wire.ResumeRefusal())
}

func TestPlayerWhoReturnsInTimeIsTheSameConnection(t *testing.T) {
	for name, lose := range map[string]func(patientWorld, *client){
		"both sides are told": func(w patientWorld, c *client) { c.transport.Break(); w.step(2 * second) },
		"both sides time out": func(w patientWorld, c *client) { c.transport.Cut(); w.step(2 * second) },
		"neither has noticed": func(w patientWorld, c *client) { c.transport.Cut(); w.step(5) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newPatientWorld(t, replication.ServerConfig{MaxConnections: 1})
			stays, goes := chests.Spawn(w.server, Chest{}), doors.Spawn(w.server, Door{})
			client := w.player()
			conn, pawn := client.conn, players.Spawn(w.server, Player{Diary: "dear"})
			conn.Possess(pawn)
			must(t, errors.Join(stays.SetLevel("cave"), client.LoadLevel("cave"), w.server.AddGroup("red"), conn.JoinTeam("red")))
			w.step(3)
			client.events = nil

			lose(w, client)
			stays.Edit().Gold, pawn.Edit().Diary = 7, "away"
			goes.Destroy()
			w.step(1)
			address := conn.Peer().Address
			client.dial()
			w.step(second)

			w.wantHeard("server", "away", "back")
			w.wantHeard(client.name, "away", "back")
			client.wantEvents("leave Door: destroyed")
			wantInSync(client, stays)
			wantInSync(client, pawn)
			want(t, "the connections", slices.Collect(w.server.Conns()), []*replication.Conn{conn})
			want(t, "the pawn", client.Pawn().ID(), pawn.ID())
			want(t, "the team", conn.Team(), "red")
			want(t, "it has its old address", conn.Peer().Address == address, false)
			want(t, "resumes", w.server.Stats().Resumed, 1)
		})
	}
}

func TestReliableCallsAndCommandsArriveOnceThroughManyDrops(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	chest := chests.Spawn(w.server, Chest{})
	client := w.player()
	var sent, called, rung, commanded []uint32
	news.Handle(client.Client, func(n Note) { called = append(called, n.N) })
	rings.Handle(client.Client, func(_ replication.Replica[Chest], n Note) { rung = append(rung, n.N) })
	chats.Handle(w.server, func(_ *replication.Conn, n Note) { commanded = append(commanded, n.N) })

	const drops = 2 * wire.MaxProofs
	for n := range uint32(drops * second) {
		switch n % second {
		case 0:
			client.transport.Cut()
		case 5:
			client.dial()
			client.setLink(badLink)
		}
		sent = append(sent, n)
		must(t, errors.Join(news.To(client.conn, Note{N: n}), rings.ToAll(chest, Note{N: n}), chats.Send(client.Client, Note{N: n})))
		w.step(1)
	}
	client.heal()
	w.settle()

	want(t, "calls", called, sent)
	want(t, "calls on the actor", rung, sent)
	want(t, "commands", commanded, sent)
	wantBetween(t, "resumes", w.server.Stats().Resumed, wire.MaxProofs+1, drops)
}

func TestReplyMadeWhileAwayArrivesAfterTheResume(t *testing.T) {
	m := newMarket(t)
	m.start(replication.ServerConfig{Grace: graceTime})
	m.client.join(here)
	replies := m.postpone()
	m.ask(1)
	m.step(2)
	m.client.transport.Break()
	m.step(2)

	must(t, (*replies)[0].Send(Quote{Price: 5}, nil))
	m.step(second)
	want(t, "outcomes while away", len(m.errs), 0)
	m.client.dial()

	_ = m.wantOutcome(nil)
}

func TestUnreliableCallsAndCommandsAreLostWhileAway(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	chest := chests.Spawn(w.server, Chest{})
	client, moved := w.player(), 0
	moves.Handle(w.server, func(*replication.Conn, Move) { moved++ })
	client.transport.Break()
	w.step(2)

	want(t, "who is away", []bool{client.Away(), client.Connected(), client.conn.Away()}, []bool{true, true, true})
	large := Note{Text: strings.Repeat("x", 1500)}
	must(t, errors.Join(sounds.ToAll(w.server, Sound{}), sparks.ToAll(chest, large), moves.Send(client.Client, Move{})))
	w.step(second)
	client.dial()
	w.step(second)

	client.wantEvents()
	want(t, "moves", moved, 0)
	want(t, "who is away", []bool{client.Away(), client.conn.Away()}, []bool{false, false})
}

func TestConnectionEndsOnBothSidesWhenItsGraceRunsOut(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	chests.Spawn(w.server, Chest{})
	client := w.player()

	client.transport.Break()
	w.step(grace - 1)
	want(t, "connections away", w.server.Stats().Away, 1)
	client.wantEvents()
	w.step(5)

	w.wantHeard("server", "away", "leave: timed out")
	w.wantHeard(client.name, "away", "disconnect")
	client.wantEvents("leave Chest: disconnected")
	wantReason(t, client.leftFor, netcore.TimedOut, "away for over 5s")
	want(t, "connections away", w.server.Stats().Away, 0)
}

func TestRefusedResumeBecomesACleanJoinOnTheSameLink(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	chests.Spawn(w.server, Chest{})
	client := w.player()
	client.transport.Break()
	w.step(2)
	must(t, chats.Send(client.Client, Note{Text: "for the old server"}))

	w.start(replication.ServerConfig{}) // which has no grace period
	door := doors.Spawn(w.server, Door{})
	client.dial()
	client.setLink(badLink)
	w.settle()

	w.wantHeard(client.name, "away", "disconnect", "connect")
	client.wantEvents("leave Chest: disconnected", "enter Door")
	wantInSync(client, door)
	stats := w.server.Stats()
	want(t, "stray commands and packets", stats.RefusedCommands+stats.Malformed+client.Stats().Malformed, 0)
}

func TestResumeSurvivesTheLossOfItsAnswer(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	chest := chests.Spawn(w.server, Chest{})
	client := w.player()

	client.down.mode = drop
	for range wire.MaxProofs - 1 {
		client.transport.Cut()
		client.dial()
		w.step(3)
	}
	client.dial()
	client.heal()
	chest.Edit().Gold++
	w.step(second)

	w.wantHeard(client.name, "away", "back")
	want(t, "resumes", w.server.Stats().Resumed, wire.MaxProofs)
	wantInSync(client, chest)
}

func TestProofWorksOnceAndOnlyForItsIdentity(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	client, other := w.player(), w.player()
	client.up.mode = drop
	for range 2 {
		client.transport.Cut()
		client.dial()
		w.step(1)
	}
	skipped, unused := client.requests()[0], client.requests()[1]
	forged := bytes.Clone(unused)
	forged[len(forged)-1]++

	want(t, "another identity is refused", w.isRefused(other.name, unused), true)
	want(t, "a forgery is refused", w.isRefused(client.name, forged), true)
	w.wantHeard("server")
	client.heal()
	w.step(5)
	w.wantHeard("server", "away", "back")
	want(t, "a used proof is refused", w.isRefused(client.name, unused), true)
	want(t, "an earlier one is refused", w.isRefused(client.name, skipped), true)
	w.wantHeard("server")
}

func TestProofsAreNeitherLoggedNorPrinted(t *testing.T) {
	var text bytes.Buffer
	w := newPatientWorld(t, replication.ServerConfig{Logger: zerolog.New(&text)})
	client := w.player()
	show := func() { fmt.Fprintf(&text, "%+v %+v %+v", client.Client, client.conn, w.server) }
	show()
	client.transport.Break()
	client.dial()
	w.step(3)
	show()

	secret := client.requests()[0][9:]
	wantError(t, errors.New(text.String()), "client away", "client back")
	for _, form := range []string{string(secret), hex.EncodeToString(secret), strings.Trim(fmt.Sprintf("%d", secret), "[]")} {
		want(t, "the proof shows", strings.Contains(text.String(), form), false)
	}
}

func TestClientThatWasKickedWhileAwayHearsSoOnItsReturn(t *testing.T) {
	for name, kick := range map[string]func(patientWorld, *client){
		"while away": func(w patientWorld, c *client) { w.step(2 * shortWait); c.conn.Kick("be nice") },
		"unnoticed":  func(_ patientWorld, c *client) { c.conn.Kick("be nice") },
		"by OnAway": func(w patientWorld, _ *client) {
			w.server.OnAway(func(c *replication.Conn, _ netcore.Reason) { c.Kick("be nice") })
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newPatientWorld(t, replication.ServerConfig{})
			client := w.player()
			client.transport.Cut()
			kick(w, client)
			w.step(1)
			client.dial()
			w.step(5)

			client.wantEnded(netcore.Kicked, "be nice")
			want(t, "connections", w.server.Stats().Connections, 0)
			want(t, "it is closing", w.server.Closing(), false)
		})
	}
}

func TestConnectionThatEndsOnPurposeIsNeverAway(t *testing.T) {
	for code, end := range map[netcore.Code]func(*client){
		netcore.Kicked:   func(c *client) { c.conn.Kick("") },
		netcore.Left:     func(c *client) { c.Close() },
		netcore.Shutdown: func(c *client) { c.world.server.Close() },
	} {
		w := newPatientWorld(t, replication.ServerConfig{})
		client := w.player()
		end(client)
		w.step(3)

		w.wantHeard("server", "leave: "+code.String())
		w.wantHeard(client.name, "disconnect")
	}
}

func TestClosingEitherSideWhileAwayEndsItAtOnce(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	client := w.player()
	client.transport.Break()
	w.step(2)
	must(t, errors.Join(news.To(client.conn, Note{}), chats.Send(client.Client, Note{})))

	client.Close()
	w.server.Close()

	w.wantHeard("server", "away", "leave: shutdown")
	w.wantHeard(client.name, "away", "disconnect")
	want(t, "either is closing", client.Closing() || w.server.Closing(), false)
}

func TestAwayConnectionEndsWhenItsReliableQueueIsFull(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{Policy: parsePolicy(t, "connection: {reliable_queue: 65536}")})
	client := w.player()
	client.transport.Break()
	w.step(2)

	for range 400 {
		_ = news.ToAll(w.server, Note{Text: strings.Repeat("x", 200)}) // it is for whoever is there
	}
	w.step(1)
	_ = w.wantFault("no room", "News")
	client.dial()
	w.step(5)

	w.wantHeard("server", "away", "leave: overflow", "join")
	w.wantHeard(client.name, "away", "disconnect", "connect")
}

func TestAwayConnectionIsSentNothingAndQueuesNoState(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	mover := chests.Spawn(w.server, Chest{})
	client := w.player()
	client.transport.Break()
	w.step(2)
	before := w.server.Stats()

	for range grace / 2 {
		mover.Edit().Gold++
		passing := doors.Spawn(w.server, Door{})
		must(t, creaks.ToAll(passing, Note{})) // which would open it for a client that is there
		w.step(1)
		passing.Destroy()
	}
	w.step(1)

	after := w.server.Stats()
	want(t, "packets and updates", after.PacketsSent+after.Updates, before.PacketsSent+before.Updates)
	want(t, "bytes queued", client.conn.Stats().QueuedBytes, 0)
	client.dial()
	w.step(5)
	client.wantEvents()
	wantInSync(client, mover)
}

func TestClientsWithNoIdentityNeverReplaceEachOther(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{MaxConnections: 2})
	for range 3 {
		c := w.newClient(replication.ClientConfig{})
		c.name = ""
		c.dial()
	}
	w.step(5)

	w.wantHeard("server", "join", "join")
	wantReason(t, w.clients[2].Err(), netcore.Full)
}

func TestBadGraceOrRuleIsRefusedByName(t *testing.T) {
	for name, config := range map[string]replication.ServerConfig{
		"Grace is -1s":     {Grace: -time.Second},
		"Grace is 30ns":    {Grace: 30},
		"Grace is 25h":     {Grace: 25 * time.Hour},
		"SecondLogin is 9": {SecondLogin: 9},
	} {
		_, err := replication.NewServer(game, config)
		wantError(t, err, name)
	}
}

// FuzzResume gives each side of a resume a script in place of the other. The units that are
// packets go first, as a link's first packets are the ones that count.
func FuzzResume(f *testing.F) {
	ticket := wire.Ticket{Grace: time.Second, Proofs: make([]wire.Proof, 2)}.Message()
	f.Add(scriptOf([]unit{{asPacket, wire.ResumeRequest(wire.Proof{})}, helloOf(f, game)}))
	f.Add(scriptOf([]unit{{asPacket, wire.ResumeRefusal()}, {asMessage, ticket}}))
	f.Add(scriptOf([]unit{{asMessage, ticket}, {asMessage, ticket[:9]}}))
	f.Fuzz(func(t *testing.T, script []byte) {
		play := func(p *peer, w *world) {
			p.transport.Poll(w.now, p)
			for _, u := range unitsOf(script) {
				if u.kind == asPacket {
					p.link.Send(u.data)
					w.step(1)
				}
			}
			p.step(w.now, unitsOf(script)...)
			w.step(1)
		}
		w := newPatientWorld(t, replication.ServerConfig{SecondLogin: replication.AllowBoth})
		chest := chests.Spawn(w.server, Chest{})
		victim := w.player()
		conn := victim.conn
		victim.transport.Break()
		link, err := w.network.Dial(memory.DialConfig{Identity: victim.name})
		must(t, err)
		wantLittleAllocated(t, func() { play(newPeer(link), w.world) })
		want(t, "the script has resumed or ended the connection", !conn.Away(), false)

		victim.dial()
		chest.Edit().Gold++
		w.step(5)
		wantInSync(victim, chest)

		w.network = memory.NewNetwork(1)
		victim.dial()
		impostor := newPeer(w.network)
		w.network = memory.NewNetwork(1) // so that the server does not take the link
		wantLittleAllocated(t, func() { play(impostor, w.world) })
		victim.Close()
		want(t, "replicas left behind", len(slices.Collect(victim.Replicas())), 0)
		w.faults = nil // a script can make any
	})
}
