package replication

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/replication/internal/capture"
	"github.com/repgraph/repgraph/replication/internal/follow"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Rerun is the core of "repgraph bench --replay", and is no part of the API. It plays a captured match on a
// [Server] that has none of the game's code, and fills that one's frames as a [Gateway] does.
//
// A frame is [Rerun.Prepare], which does what the game and the clients did, and then [Rerun.Serve].
type Rerun struct {
	config introspect.RerunConfig
	file   *replayfile.Reader
	codec  capture.Codec
	first  *capture.Frame // until it is played
	match  introspect.Match

	server   *Server
	follower *follow.Follower
	source   follow.Source
	oracle   capture.Oracle
	players  rerunPlayers
	now      time.Duration
}

// NewRerun is for repgraph's own command: no other module can name its first argument. The file
// is the rerun's until that is no longer used.
func NewRerun(_ introspect.Key, file *replayfile.Reader, config introspect.RerunConfig) (*Rerun, error) {
	if err := file.RewindCapture(); err != nil {
		return nil, err
	}
	r := &Rerun{config: config, file: file}
	first, err := r.read()
	if err != nil {
		return nil, err
	}
	if first.Setup == nil || len(first.Policies) == 0 {
		return nil, capture.ErrMalformed
	}
	setup, own := first.Setup, introspect.PolicyFile(first.Policies[0])
	r.match = introspect.Match{Policy: own, Nodes: setup.Nodes, Players: setup.Players, Clustered: setup.Clustered}
	r.first, first.Policies = first, first.Policies[1:]
	return r, r.start(setup)
}

func (r *Rerun) read() (*capture.Frame, error) {
	block, err := r.file.NextCapture()
	if err != nil {
		return nil, err
	}
	return r.codec.Decode(block)
}

// Server returns the one that plays the match.
func (r *Rerun) Server() *Server { return r.server }

// Match describes the capture, up to the frame that has been prepared. It does so even after [NewRerun]
// has refused a policy.
func (r *Rerun) Match() introspect.Match { return r.match }

// Prepare does all that happened in the next frame.
func (r *Rerun) Prepare() (err error) {
	s, f := r.server, r.first
	if r.first = nil; f == nil {
		f, err = r.read()
	}
	if err == nil {
		err = r.play(f)
	}
	if errors.Is(err, relay.ErrMalformed) {
		err = capture.ErrMalformed
	}
	if err != nil {
		return fmt.Errorf("frame %d: %w", s.Frame(), err)
	}
	r.players.answer()
	return nil
}

func (r *Rerun) play(f *capture.Frame) error {
	s := r.server
	r.match.Bytes, r.match.Enters = f.Bytes, f.Enters
	if err := r.reload(f.Policies); err != nil {
		return err
	}
	r.now += time.Second / time.Duration(s.TickRate())
	s.time.set(r.clock())
	r.oracle.Take(f, s.Frame(), s.TickRate())
	if err := r.players.join(f.Joins); err != nil {
		return err
	}
	if len(f.Actors) > 0 {
		if err := r.follower.Play(&r.source, feed.Body{Key: relay.WorldKey, Data: f.Actors}); err != nil {
			return err
		}
	}
	r.follower.Link()
	if err := r.players.follow(f); err != nil {
		return err
	}
	r.follower.Link()
	for _, player := range f.Rechecked {
		if conn := facts.Handle(r.players.ConnOf(player.Name())); conn != (facts.Handle{}) {
			facts.In(s.Graph()).MirrorRecheck(facts.Handle{}, conn)
		}
	}
	defer r.players.leave(f.Leaves)
	return r.follower.Finish()
}

func (r *Rerun) reload(policies []relay.Policy) error {
	for _, p := range policies {
		if bytes.Equal(p.Text, r.match.Policy.Text) && r.match.Reloads == 0 { // as a watch does when it begins
			continue
		}
		r.match.Reloads++
		if r.config.Policy != nil {
			continue
		}
		parsed, err := r.parse(introspect.PolicyFile(p))
		if err == nil {
			err = r.server.SetPolicy(parsed)
		}
		if err == nil {
			err = r.adjustClasses()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Rerun) clock() time.Time { return time.Unix(1, 0).Add(r.now) }

// Serve is the server's part of the frame, from the clients' acks to finished packets.
func (r *Rerun) Serve() {
	r.players.deliver()
	r.server.Receive(r.clock())
	r.server.Send(r.clock())
}

// ask is a [facts.Oracle].
func (r *Rerun) ask(predicate string, conn, actor facts.Handle) bool {
	c, o := r.server.ConnOf(graph.Conn(conn)), r.server.world.Actor(store.Handle(actor))
	return c != nil && o != nil && r.oracle.Ask(predicate, c.Data.(*rerunPlayer).number, o.ID())
}

// Guesses returns the predicates for which the capture has lacked answers so far, in order of name.
func (r *Rerun) Guesses() (guesses []introspect.Guess) {
	for _, name := range slices.Sorted(maps.Keys(r.oracle.Guessed)) {
		guesses = append(guesses, introspect.Guess{Predicate: name, Asked: r.oracle.Asked[name], Guessed: r.oracle.Guessed[name], Unknown: !r.oracle.Knows(name)})
	}
	return guesses
}
