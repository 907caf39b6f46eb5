package tsinterop_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/repgraph/repgraph/checks/wiretap"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

const stageFrame = 50 // milliseconds

// A stage is where a case of the corpus is made: a server of the zoo, and a Go client whose every step is noted.
type stage struct {
	t *testing.T
	*keeper
	relay  *relay
	player *replication.Conn
	viewer *viewer
	link   netcore.Conditions
	// path, if it is set, stands between the server's packets and the client.
	path func(packets [][]byte) [][]byte

	made  corpusCase
	next  corpusStep
	shown view
}

// film plays a scene, and returns its case.
func film(t *testing.T, scene func(*stage)) corpusCase {
	t.Helper()
	cryptotest.SetGlobalRandom(t, 1) // for the proofs of a ticket
	s := &stage{t: t, keeper: &keeper{zoo: newZoo(), Rand: rand.New(rand.NewPCG(1, 0))}}
	s.useSchema(zooSchema)
	s.start(s.schema)
	scene(s)
	return s.made
}

func (s *stage) useSchema(file string) { s.made.Schema, s.viewer = file, newViewer(s.t, file) }

// start gives the stage a new server.
func (s *stage) start(schema *replication.Schema) {
	rules := must(policy.Parse("stage", []byte("version: 1\ntick_rate: 20\ndefaults: {cull_distance: 40}")))
	server := must(replication.NewServer(schema, replication.ServerConfig{Policy: rules, Workers: 1, Grace: time.Minute}))
	s.t.Cleanup(server.Close)
	server.OnFault(func(err error) { s.t.Error(err) })
	server.OnJoin(func(conn *replication.Conn) { s.player = conn })
	s.use(server)
}

func (s *stage) use(server *replication.Server) {
	s.server = server
	s.relay = &relay{
		server: server, network: memory.NewNetwork(1), tick: func() {},
		period: stageFrame * time.Millisecond, nextTick: time.Duration(s.next.At) * time.Millisecond,
	}
}

// connect has the next step come on a new link.
func (s *stage) connect() {
	if dial := s.relay.acts["dial"]; dial != nil {
		dial()
	} else {
		s.relay.end = must(s.relay.network.Dial(memory.DialConfig{Conditions: s.link}))
	}
	s.next.Connect, s.viewer.link.sent = true, nil
}

// join connects the client, and gives it a door at the origin for a pawn.
func (s *stage) join() (pawn replication.Actor[Door]) {
	pawn = s.doors.Spawn(s.server, Door{})
	s.server.OnJoin(func(conn *replication.Conn) { conn.Possess(pawn) })
	s.connect()
	s.then("The client joins, and a door is its pawn.")
	return pawn
}

// do has the client's game act before the next step.
func (s *stage) do(action ...any) { s.next.Do = append(s.next.Do, action) }

// then says what has just been done, and plays until the client has heard of it and that has been acked.
func (s *stage) then(note string) { s.play(4, note) }

func (s *stage) play(frames int, note string) {
	s.next.Note = note
	for range frames {
		s.step()
	}
}

func (s *stage) step() {
	step, link := s.next, &s.viewer.link
	reply := s.relay.answer(request{Now: float64(step.At), Packets: link.sent})
	link.sent = nil
	step.Packets = reply.Packets
	if s.path != nil {
		step.Packets = s.path(step.Packets)
	}
	step.Closed, step.Dropped = reply.Closed != "", reply.Dropped

	events, shown := s.viewer.take(step)
	step.Events, step.Changes, s.shown = events, shown.since(s.shown), shown
	step.Packets = slices.Clone(step.Packets)
	for i, packet := range step.Packets {
		step.Packets[i] = wiretap.WithoutAcks(packet)
	}
	if s.next = (corpusStep{At: step.At + stageFrame}); line(step) != line(corpusStep{At: step.At}) {
		s.made.Steps = append(s.made.Steps, step)
	}
}

// through plays one frame, whose packets take a path.
func (s *stage) through(path func([][]byte) [][]byte, note string) {
	s.path = path
	s.play(1, note)
	s.path = nil
}

// withhold plays one frame, and returns its packets, which the client does not get.
func (s *stage) withhold(note string) (withheld [][]byte) {
	s.through(func(packets [][]byte) [][]byte {
		withheld = packets
		return nil
	}, note)
	return withheld
}

// deliver plays one frame, in which some packets come after its own.
func (s *stage) deliver(late [][]byte, note string) {
	s.through(func(packets [][]byte) [][]byte { return append(packets, late...) }, note)
}

// drop breaks the link.
func (s *stage) drop(note string) {
	s.relay.end.Break()
	s.play(2, note)
}

func (s *stage) check(errs ...error) {
	for _, err := range errs {
		s.server.Report(err)
	}
}
