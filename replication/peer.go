package replication

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/receive"
	"github.com/repgraph/repgraph/replication/internal/send"
)

// A peer is one client's link. It takes what the client sends, and knows how the
// connection ends. It is the link's [netcore.Receiver].
type peer struct {
	// What every packet touches comes first.
	roster  *roster
	buckets wire.Buckets
	joined  bool
	greeted bool
	ended   bool
	seat    *seat // on a gateway, once it has said hello
	out     send.Conn

	conn   *Conn
	handle graph.Conn
	from   netcore.Peer
	order  receive.Order
	resume resumeState
	build  uint32
	remote *remote      // on a game server, if the client is behind a gateway
	rejoin *wire.Rejoin // what it has asked for ahead of its hello
	// greetingAt is its place in the roster until it joins.
	greetingAt int
	// levelsHeard counts its Level messages.
	levelsHeard uint64
	// deadline is for its hello, for its return while it is away and, once it lingers, for its last calls.
	deadline  time.Duration
	lastFrame uint64 // in which it still gets calls on actors, having been dismissed
	reason    netcore.Reason
	hungUp    bool // the reason is the client's word, not the server's
}

// isEnded reports whether the connection is over, as far as the game is concerned.
func (p *peer) isEnded() bool { return p.ended || p.out.Err() != nil }

// end stops all sending, and has the connection reaped.
func (p *peer) end(why error) {
	p.out.Fail(why)
	p.listAsEnding(p.out.Err()) // an earlier failure is the true reason
}

// dismiss ends the connection on purpose, so its last calls are still sent.
func (p *peer) dismiss(why netcore.Reason) {
	switch {
	case p.isEnded():
	case !p.joined:
		p.end(why)
	default:
		p.listAsEnding(why)
		if world := p.roster.server.world; world.HasCalls() {
			p.lastFrame = world.Frame() // only the driver's step can say which of those are its
		}
	}
}

func (p *peer) listAsEnding(why error) {
	if p.ended {
		return
	}
	p.ended = true
	if !errors.As(why, &p.reason) {
		p.reason = netcore.Reason{Code: netcore.Broken, Text: why.Error()}
	}
	p.roster.ending = append(p.roster.ending, p)
}

// Closed implements [netcore.Receiver].
func (p *peer) Closed(why netcore.Reason) {
	switch {
	case p.resume.handedTo != nil:
		p.resume.handedTo.Closed(why)
	case p.outlives(why):
		p.goAway(why)
	default:
		p.hungUp = !p.isEnded()
		p.end(why)
	}
}

// Receive implements [netcore.Receiver].
func (p *peer) Receive(data []byte) {
	if p.out.Err() != nil {
		if owner := p.resume.handedTo; owner != nil {
			owner.Receive(data)
		}
		return
	}
	if err := p.roster.meter.ChargePacket(&p.buckets, len(data)); err != nil {
		p.end(err)
		return
	}
	if wire.IsResumePacket(data) {
		p.takeResumeRequest(data)
		return
	}
	conn := p.out.Flow()
	packet, err := conn.Open(data)
	if err != nil {
		if !errors.Is(err, flow.ErrDuplicate) {
			p.noteMalformed("packet", err)
		}
		return
	}
	if err := conn.Accept(&packet, p.roster.server.time.now); err != nil {
		p.end(err)
		return
	}
	if conn.Due(p.roster.server.time.now) {
		p.out.Wake()
	}
	if !packet.AckOnly() {
		p.roster.server.capture.NoteSpoke(p.handle)
	}
	// The payload comes first, or a later reliable command would overtake its commands.
	switch {
	case len(packet.Payload) == 0:
	case p.seat != nil:
		p.seat.takePayload(packet.Payload)
	case p.joined:
		p.takePayload(packet.Payload)
	}
	for msg, ok := conn.Next(); ok; msg, ok = conn.Next() {
		p.takeMessage(msg)
	}
}

func (p *peer) takePayload(payload []byte) {
	var r bitio.Reader
	r.Reset(payload)
	for !wire.AtEnd(&r) && !p.isEnded() {
		if wire.AtInputBatch(&r) {
			p.roster.server.inputs.take(p.conn, &r)
		} else {
			p.takeCommand(&r, false)
		}
	}
	if r.Err() != nil {
		p.noteMalformed("packet", r.Err())
	}
}

func (p *peer) takeMessage(msg []byte) {
	var r bitio.Reader
	r.Reset(msg)
	switch kind := wire.ReadMessageKind(&r); {
	case p.isEnded():
	case p.seat != nil && (kind == wire.MessageLevel || kind == wire.MessageCommand || kind == wire.MessageLags):
		p.seat.takeMessage(kind, &r, msg)
	case kind == wire.MessageRejoin && !p.greeted:
		p.rejoin = new(wire.ReadRejoin(&r))
	case kind == wire.MessageHello && !p.joined && p.seat == nil:
		p.takeHello(wire.ReadHello(&r))
	case !p.joined && p.greeted: // it was written for another schema, and will come again
	case kind == wire.MessageLevel && p.joined:
		p.takeLevel(&r)
	case kind == wire.MessageCommand && p.joined:
		p.takeCommand(&r, true)
	case kind == wire.MessageLacks && p.joined:
		p.takeLacks(&r)
	case kind == wire.MessageLags && p.joined:
		p.takeLags(&r)
	default:
		r.Fail(wire.ErrMalformed)
	}
	if r.Err() != nil {
		p.noteMalformed("message", r.Err())
	}
}

// charge counts a command or a message that has been read against the client's
// limit, and returns whether to act on it.
func (p *peer) charge(r *bitio.Reader) (ok bool) {
	if r.Err() != nil {
		return false
	}
	if p.remote != nil { // its gateway has done so
		return !p.isEnded()
	}
	if err := p.roster.meter.ChargeCommand(&p.buckets); err != nil {
		p.end(err)
	}
	return !p.isEnded()
}

// takeHello lets a client join if it speaks the server's schema. Another is sent
// the description, to which it adapts before it says hello once more.
func (p *peer) takeHello(hello wire.Hello) {
	catalog := p.roster.server.catalog
	again, tooOld := p.greeted, catalog.Build().Admit("client", hello.Build)
	p.greeted, p.build = true, hello.Build
	switch {
	case hello.Version != wire.Version:
		p.end(netcore.Reason{
			Code: netcore.Incompatible,
			Text: fmt.Sprintf("the server speaks protocol version %d and the client %d", wire.Version, hello.Version),
		})
	case tooOld != nil:
		p.end(netcore.Reason{Code: netcore.Incompatible, Text: tooOld.Error()})
	case bytes.Equal(hello.Hash, catalog.Hash[:]) && p.roster.server.upstream != nil:
		p.roster.server.upstream.askToJoin(p, again)
	case bytes.Equal(hello.Hash, catalog.Hash[:]):
		p.roster.join(p)
	case again:
		p.end(netcore.Reason{Code: netcore.Incompatible, Text: "the schemas differ"})
	case catalog.Describable() != nil:
		p.end(netcore.Reason{Code: netcore.Incompatible, Text: catalog.Describable().Error()})
	default:
		const timeToAdapt = time.Minute // a large description may cross a slow link
		p.deadline = p.roster.server.time.now + timeToAdapt
		p.out.Post(wire.Description{JSON: catalog.JSON, Limits: p.roster.meter.Limits()}.Message(), "the schema")
	}
}

func (p *peer) takeCommand(r *bitio.Reader, reliable bool) {
	runner := &p.roster.server.commands
	command := runner.read(r, reliable)
	if p.charge(r) {
		p.order.Take(command, reliable, func(next wire.Command) { runner.run(p.conn, next) })
		p.conn.noteHandled()
	}
}

func (p *peer) takeLacks(r *bitio.Reader) {
	lacks := wire.ReadLacks(r)
	if p.charge(r) {
		p.out.NoteLacking(lacks.Key)
	}
}

func (p *peer) takeLevel(r *bitio.Reader) {
	level := wire.ReadLevel(r)
	if !p.charge(r) {
		return
	}
	p.levelsHeard++
	if !level.Loaded {
		p.unloadLevel(level.Name)
		return
	}
	if level.Name != "" {
		p.answerLoad()
	}
	if p.out.HasLevel(level.Name) || p.admitLevel(level.Name) {
		p.setLevel(level)
	}
}

// admitLevel asks the game and tells the driver, and returns whether the client may have the level.
func (p *peer) admitLevel(name string) (ok bool) {
	s := p.roster.server
	if p.out.Levels() > MaxLevels {
		p.end(netcore.Reason{Code: netcore.Flooding, Text: fmt.Sprintf("a client can have %d levels loaded", MaxLevels)})
		return false
	}
	if name == "" {
		return true
	}
	for _, allow := range p.roster.onLevel {
		allowed := false
		s.log.Run("AllowLevel", func() { allowed = allow(p.conn, name) })
		if !allowed {
			p.tellRefusal(name)
			return false
		}
	}
	if p.isEnded() {
		return false
	}
	err := s.driver.SetLevelLoaded(p.handle, name, true)
	s.Report(err)
	return err == nil
}

func (p *peer) unloadLevel(name string) {
	if s := p.roster.server; p.out.HasLevel(name) {
		p.setLevel(wire.Level{Name: name})
		s.Report(s.driver.SetLevelLoaded(p.handle, name, false))
	}
}

func (p *peer) tellRefusal(name string) {
	p.post(wire.Refusal{Level: name, Heard: p.levelsHeard}.Message(), "the refusal of a level")
}

func (p *peer) noteMalformed(what string, err error) {
	p.roster.malformed++
	p.roster.server.log.Warn().Str("address", p.from.Address).Str("in", what).Err(err).Msg("dropped malformed input")
}

func (p *peer) describe(line *zerolog.Event) *zerolog.Event {
	return line.Str("address", p.from.Address).Str("identity", p.from.Identity)
}
