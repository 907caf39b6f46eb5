package shardsim

import (
	"bytes"
	"encoding/json"
	"math"

	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/replication"
)

// A deed is anything that a server's game has done. It counts unless the server has died, and its last
// checkpoint came before. All that is promised across a death is promised of the deeds that count.
type deed struct {
	server *server
	number uint64
}

func (d deed) counts() bool { return !d.server.isDead || d.number <= d.server.lastDeed }

func (s *server) did() deed {
	s.run.deeds++
	return deed{s, s.run.deeds}
}

// A numbered is a deed with an actor's version, or a command's serial.
type numbered struct {
	deed
	n uint32
}

// history is all that the game has done, on all of its servers.
type history struct {
	deeds      uint64
	departedIn int // the frame of the last handover
	deaths     int // that lost work
	foundings  []deed
	lives      map[replication.ID]*life
	ids        []replication.ID        // in order of spawn
	worn       map[replication.ID]bool // the gears that the next build has written
	units      []replication.Ref[unit]
	calls      []*call
	messages   []*message
}

// A life is what has been done to an actor.
type life struct {
	held []numbered
	ends []deed
}

type call struct {
	deed
	serial  uint32
	to      *player // nil for all
	onActor bool
	// audience has those that must get it.
	audience []*player
}

type message struct {
	deed
	target replication.ID
	runs   []deed
}

func newHistory() history {
	return history{lives: map[replication.ID]*life{}, worn: map[replication.ID]bool{}}
}

func (s *server) noteHeld(id replication.ID, version uint32) {
	r := s.run
	if r.lives[id] == nil {
		r.lives[id], r.ids = new(life), append(r.ids, id)
		a, _ := s.Actor(id)
		if u, ok := unitOf(a); ok {
			r.units = append(r.units, u.Ref())
		}
	}
	r.lives[id].held = append(r.lives[id].held, numbered{s.did(), version})
}

func (s *server) noteEnd(id replication.ID) {
	s.run.lives[id].ends = append(s.run.lives[id].ends, s.did())
}

func (r *run) noteCall(s *server, onActor bool, to *player) serial {
	c := &call{deed: s.did(), serial: uint32(len(r.calls)), to: to, onActor: onActor}
	for _, p := range r.players {
		if to == p || to == nil && p.Connected() {
			c.audience = append(c.audience, p)
		}
	}
	r.log("%s makes call %d, for %d players; on an actor %v", s.name, c.serial, len(c.audience), onActor)
	r.calls = append(r.calls, c)
	return serial{c.serial}
}

func (r *run) noteMessage(s *server, target replication.ID) serial {
	r.log("%s sends message %d to %d", s.name, len(r.messages), target)
	r.messages = append(r.messages, &message{deed: s.did(), target: target})
	return serial{uint32(len(r.messages) - 1)}
}

func (r *run) noteDelivery(s *server, to replication.ID, number uint32) {
	r.log("%s runs message %d", s.name, number)
	m := r.messages[number]
	if m.runs = append(m.runs, s.did()); m.target != to {
		r.note(once, "message %d, for actor %d, runs on %d", number, m.target, to)
	}
}

// stored reads what the store truly holds, and reports whether it has the key.
func (r *run) stored(key string, into any) bool {
	value, ok := r.store.Peek(key)
	return ok && json.Unmarshal(value, into) == nil
}

// readDeaths finds the servers that the store has as dead. That is the only way in which one dies.
func (r *run) readDeaths() {
	for _, s := range r.servers {
		s.readDeath()
	}
}

func (s *server) readDeath() {
	var lease cellmap.Lease
	value, _ := s.run.store.Peek(cellmap.LeaseKey(s.id))
	if s.isDead || !bytes.Contains(value, []byte(`"Dead":true`)) || json.Unmarshal(value, &lease) != nil {
		return
	}
	s.isDead, s.lastDeed = true, s.checkpoints[lease.Checkpoint.Serial]
	if lease.Clean {
		s.lastDeed = math.MaxUint64
	} else {
		s.run.deaths++
		s.run.reached["death"]++
	}
	s.run.log("%s is dead; clean %v, with checkpoint %d", s.name, lease.Clean, lease.Checkpoint.Serial)
}
