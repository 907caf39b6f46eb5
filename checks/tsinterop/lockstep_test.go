package tsinterop_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

func TestNodePlaysInLockstepOnAFakeClock(t *testing.T) { playInLockstep(t, "lockstep") }

func TestNodePlaysOnAServerOfAnotherBuild(t *testing.T) { playInLockstep(t, "builds") }

// playInLockstep lets a program own the clock, and wait for each answer, so that long runs are quick and repeatable.
func playInLockstep(t *testing.T, program string) {
	t.Helper()
	needNode(t)
	requests, nodeWrites := pipe(t)
	nodeReads, replies := pipe(t)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer replies.Close()
		serveLockstep(t, json.NewDecoder(requests), json.NewEncoder(replies))
	}()
	nodeWithFiles(t, []*os.File{nodeWrites, nodeReads}, program)
	_ = nodeWrites.Close()
	<-done
}

func pipe(t *testing.T) (r, w *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

// A request starts a new server, or has the present one catch up with the client.
type request struct {
	Start   *setup
	Now     float64 // in milliseconds
	Packets [][]byte
	Close   bool
	Act     string // one of the relay's acts
}

type setup struct {
	Rink bool // in place of the zoo, and of all the rest

	TickRate, Packets, Bytes, Commands int
	Timeout                            int // in milliseconds
	Loss, Duplication                  float64
	Statues                            int  // placed beasts, with random values
	Gateways                           bool // the client plays through one
	Grace                              int  // in milliseconds
}

// A reply says what has happened since the last.
type reply struct {
	Packets [][]byte `json:"packets,omitempty"`
	Closed  string   `json:"closed,omitempty"`
	Dropped bool     `json:"-"` // it closed in a way that allows a resume
	// Ran has the argument of each Step and Feed that the server ran.
	Ran     []uint32 `json:"ran,omitempty"`
	Statues []any    `json:"statues,omitempty"`
}

func serveLockstep(t *testing.T, requests *json.Decoder, replies *json.Encoder) {
	t.Helper()
	var r *relay
	for {
		var req request
		if requests.Decode(&req) != nil {
			return
		}
		if req.Start != nil {
			r = newRelay(t, *req.Start)
		}
		if err := replies.Encode(r.answer(req)); err != nil {
			t.Error(err)
		}
	}
}

// A relay is a server of the zoo or the rink, and the client's end of a bad link to it.
type relay struct {
	server   *replication.Server
	network  *memory.Network
	end      *memory.Client
	link     netcore.Link
	period   time.Duration
	nextTick time.Duration
	reply    reply
	tick     func()
	acts     map[string]func()
}

var relayStart = time.Unix(1, 0)

// These Feeds attach a gear to their beast, and put it on a door that then moves.
const giveGear, board = 1 << 31, 1<<31 + 1

func newRelay(t *testing.T, s setup) *relay {
	t.Helper()
	if s.Rink {
		return newRinkRelay(t)
	}
	z := newZoo()
	r := &relay{network: memory.NewNetwork(1), period: time.Second / time.Duration(s.TickRate)}
	r.server = must(replication.NewServer(z.schema, replication.ServerConfig{
		Policy:  must(policy.Parse("zoo", fmt.Appendf(nil, "version: 1\ntick_rate: %d", s.TickRate))),
		Workers: 1, Timeout: time.Duration(s.Timeout) * time.Millisecond, Grace: time.Duration(s.Grace) * time.Millisecond,
		PacketsPerSecond: s.Packets, BytesPerSecond: s.Bytes, CommandsPerSecond: s.Commands,
	}))
	t.Cleanup(r.server.Close)
	dial := memory.DialConfig{Conditions: netcore.Conditions{
		Latency: 30 * time.Millisecond, Loss: s.Loss, Reordering: s.Loss, Duplication: s.Duplication,
	}}
	r.server.OnFault(func(err error) {
		if !errors.Is(err, errOnPurpose) {
			t.Error(err)
		}
	})
	r.tick = func() {
		for conn := range r.server.Conns() {
			if pawn := conn.Pawn(); pawn.Alive() {
				_ = pawn.Teleport() // so that every frame has a packet to ack
			}
		}
	}
	serveRequests(z, r.server)
	r.server.OnJoin(func(conn *replication.Conn) { conn.Possess(z.beasts.Spawn(r.server, Beast{})) })
	r.server.AllowLevel(func(_ *replication.Conn, level string) bool { return level != "vault" })
	z.shout.Handle(r.server, func(conn *replication.Conn, v Values) { _ = z.echo.To(conn, v) })
	z.step.Handle(r.server, func(_ *replication.Conn, c Count) { r.reply.Ran = append(r.reply.Ran, c.N) })
	z.feed.Handle(r.server, func(_ *replication.Conn, b replication.Actor[Beast], c Count) {
		r.reply.Ran = append(r.reply.Ran, c.N)
		if c.N == giveGear {
			z.gears.Attach(b, Gear{})
		}
		if c.N == board {
			raft := z.doors.Spawn(r.server, Door{Pos: [2]float32{10, 10}})
			r.server.Report(b.SetCarrier(raft))
			r.server.Do(func() { raft.Edit().Pos = [2]float32{13, 14} })
		}
	})
	z.oil.Handle(r.server, func(_ *replication.Conn, old replication.Actor[Gear], c Count) {
		passing := z.gears.Attach(old, Gear{Level: 1})
		r.server.Report(errors.Join(z.clank.ToAll(passing, c), z.clank.ToAll(old, c)))
		old.Destroy()
	})
	z.kick.Handle(r.server, func(conn *replication.Conn, _ struct{}) {
		_ = z.echo.To(conn, Values{Text: "farewell"})
		conn.Kick("as asked")
	})
	for i := range doorCount {
		at, state := door(i)
		z.gears.AttachPlaced(z.doors.Place(r.server, at, state).AnyActor, "hinge", Gear{Level: 3})
	}
	r.placeStatues(z, s.Statues)
	if s.Gateways {
		r.useGateways(t, z, dial)
	} else {
		r.end = must(r.network.Dial(dial))
	}
	return r
}

func (r *relay) placeStatues(z *zoo, count int) {
	k := &keeper{Rand: rand.New(rand.NewPCG(1, 0))}
	for i := range count {
		state := Beast{Values: k.values(), Secret: 9}
		state.Values.Scores["\uffff"], state.Values.Scores["😀"] = 1, 2 // UTF-16 has them the other way round
		z.beasts.Place(r.server, replication.Placement{Name: fmt.Sprint("statue", i)}, state)
		r.reply.Statues = append(r.reply.Statues, plain(reflect.ValueOf(state.Values)))
	}
}

func (r *relay) catchUp(now time.Duration) {
	for ; r.nextTick <= now; r.nextTick += r.period {
		r.server.Receive(relayStart.Add(r.nextTick), r.network)
		r.tick()
		r.server.Send(relayStart.Add(r.nextTick), r.network)
	}
}

func (r *relay) answer(req request) reply {
	now := time.Duration(req.Now * float64(time.Millisecond))
	r.catchUp(now)
	if req.Act != "" {
		r.acts[req.Act]()
	}
	r.end.Poll(relayStart.Add(now), r)
	for _, packet := range req.Packets {
		r.link.Send(packet)
	}
	if req.Close {
		r.link.Close(netcore.Reason{Code: netcore.Left})
	}
	answer := r.reply
	r.reply = reply{}
	return answer
}

func (r *relay) Connect(link netcore.Link, _ netcore.Peer) netcore.Receiver {
	r.link = link
	return r
}

func (r *relay) Receive(packet []byte) {
	r.reply.Packets = append(r.reply.Packets, bytes.Clone(packet))
}

func (r *relay) Closed(why netcore.Reason) {
	r.reply.Closed, r.reply.Dropped = why.Error(), wire.IsDrop(why.Code)
}
