package replication

import (
	"errors"
	"iter"
)

// ErrGhost is the cause of an error about a change to an actor that another game server has.
var ErrGhost = errors.New("it is a ghost of another game server's actor, and can only be read; send it a Message")

// IsGhost reports whether the actor is another game server's, near this one's cells. A ghost has the
// fields that replicate, as its own server had them a frame or so ago. Searches find it and a rewind has
// it, but the game cannot change it: see [Message]. On a server that is alone, there are none.
func (h AnyActor) IsGhost() bool { return h.Alive() && h.o.IsGhost() }

// WithGhosts is [Class.All] with the class's ghosts too.
func (c *Class[T]) WithGhosts(s *Server) iter.Seq[Actor[T]] { return c.all(s, true) }

// A Handover is actors and players that pass between two of a world's game servers.
type Handover struct {
	_ struct{}

	Actors []AnyActor
	Conns  []*Conn
	// Missed is how many frames no server has played for those that arrive. It is usually zero.
	Missed int
	// Restored says that they come from the checkpoint of a server that has died or closed.
	Restored bool
}

// OnDepart has f called with those that are leaving for another game server. It can still read them, but
// what it changes is lost. Afterwards their handles are stale, with no [Server.OnLeave].
func (s *Server) OnDepart(f func(Handover)) { s.handovers.onDepart = append(s.handovers.onDepart, f) }

// OnArrive has f called with those that have come from another game server, with no [Server.OnJoin].
// It is the place to rebuild what the game keeps beside them.
func (s *Server) OnArrive(f func(Handover)) { s.handovers.onArrive = append(s.handovers.onArrive, f) }

// CarryActorData has the game's own data go with each actor, in handovers and in checkpoints. An actor's whole
// struct goes anyway, so this is for what lies elsewhere. Pack returns nil for an actor that has none, and must
// not change the world. Unpack runs before [Server.OnArrive].
func (s *Server) CarryActorData(pack func(AnyActor) []byte, unpack func(AnyActor, []byte)) {
	s.handovers.actorPacker, s.handovers.actorUnpacker = pack, unpack
}

// CarryConnData is [Server.CarryActorData] for a connection. It is how [Conn.Data] goes along.
func (s *Server) CarryConnData(pack func(*Conn) []byte, unpack func(*Conn, []byte)) {
	s.handovers.connPacker, s.handovers.connUnpacker = pack, unpack
}

// handovers are the game's hooks for them.
type handovers struct {
	server             *Server
	onDepart, onArrive []func(Handover)
	actorPacker        func(AnyActor) []byte
	actorUnpacker      func(AnyActor, []byte)
	connPacker         func(*Conn) []byte
	connUnpacker       func(*Conn, []byte)
	hasWarned          bool
}

func (h *handovers) arrive(arrival Handover) {
	for _, hook := range h.onArrive {
		h.server.log.Run("OnArrive", func() { hook(arrival) })
	}
}

func (h *handovers) packActor(actor AnyActor) (data []byte) {
	if h.actorPacker != nil {
		h.server.log.Run("the pack of CarryActorData", func() { data = h.actorPacker(actor) })
	}
	return data
}

func (h *handovers) unpackActor(actor AnyActor, data []byte) {
	if h.actorUnpacker != nil && len(data) > 0 {
		h.server.log.Run("the unpack of CarryActorData", func() { h.actorUnpacker(actor, data) })
	}
}

func (h *handovers) packConn(c *Conn) (data []byte) {
	if h.connPacker != nil {
		h.server.log.Run("the pack of CarryConnData", func() { data = h.connPacker(c) })
	} else if c.Data != nil && !h.hasWarned {
		h.hasWarned = true
		h.server.Report(errors.New("Conn.Data does not follow a player to another game server; use Server.CarryConnData, or keep it in the pawn"))
	}
	return data
}

func (h *handovers) unpackConn(c *Conn, data []byte) {
	if h.connUnpacker != nil && len(data) > 0 {
		h.server.log.Run("the unpack of CarryConnData", func() { h.connUnpacker(c, data) })
	}
}
