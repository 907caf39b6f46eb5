package relay

import (
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Captures hold the structs of this file and [WorldNews], with their descriptions, so the names of their fields
// are a part of the replay format. A field may be added, if zero means that its feature is not in use.

// A Record is all that has happened to an actor in a frame. A whole one has all that it is, too.
// Its facts travel with its state, so no veto arrives later than what it hides.
type Record struct {
	ID layout.ID
	// Epoch, in a whole record, rises each time that the actor has a new game server. The highest wins.
	Epoch uint64
	// Objects are in order of ID, so each comes after its parent.
	Objects []Object
	Symbols Symbols
	// Facts is an encoded [Facts] if those have changed, or if the record is whole and they are not zero.
	Facts    []byte
	Dormancy uint8
	Events   *Events
}

// An Object is the state of an actor or of one of its subobjects.
type Object struct {
	ID layout.ID
	// Bits is an update, or else an open.
	Bits []byte
	Open *Open
}

// An Open is what an object's whole state comes with.
type Open struct {
	Class  int
	Parent layout.ID
	Placed *Placed
	Rules  *Rules
}

// Placed is how the level data has an object.
type Placed struct {
	wire.Placement
	Bits []byte // an open
}

// Rules are an object's departures from its tags.
type Rules struct {
	Whole  Sight // of a subobject
	Fields []FieldRule
}

// A Sight says who sees a field or a subobject.
type Sight struct {
	Condition string
	Chosen    []string // players
}

// A FieldRule is for one field.
type FieldRule struct {
	Field int
	Sight
	Off bool
}

// Facts are what decides who gets an actor. Players stand in them by their world-wide names.
type Facts struct {
	// Graph has the end of the chain as its Owner, and a dormancy only in a capture.
	Graph      facts.Actor
	SharedWith string
	Autonomous bool
	Carrier    layout.ID
	Nodes      []NodeFacts
}

// NodeFacts are what the game has told one of the built-in nodes of an actor.
type NodeFacts struct {
	Node     string
	AddedFor []string // players
	Volumes  []string // that it is assigned to
}

// Events are what has happened to an actor besides changes.
type Events struct {
	Calls                                            []ActorCall
	Removed                                          []layout.ID // subobjects
	Teleported, Forced, Flushed, TearsOff, Destroyed bool
	// Rechecked says that filters are to ask about it again.
	Rechecked bool
	// Departs says that this is its last frame on this game server. Another will have it enter.
	Departs bool
}

// A Call is one with its arguments encoded.
type Call struct {
	Number  int
	Args    []byte
	Symbols Symbols
}

// An ActorCall is a call on an actor or a subobject.
type ActorCall struct {
	*Call
	On layout.ID
	// To names players, and Group has more, of other game servers. ForAll says that it has neither.
	To     []string
	Group  string
	ForAll bool
	Tag    uint64 // as in [wire.Tag], or zero
}

// Symbols says what the numbers in some bits stand for, as each process has its own.
type Symbols struct {
	Names map[uint32]string
	// Sites are the living placed actors that the bits refer to.
	Sites []store.Tombstone
}

// NewSymbols returns those of some numbers.
func NewSymbols(w *store.World, uses []uint32) (s Symbols) {
	var seen map[layout.ID]bool
	for _, number := range uses {
		symbol := w.Symbols().Get(number)
		if symbol.Placed == 0 {
			if s.Names == nil {
				s.Names = map[uint32]string{}
			}
			s.Names[number] = symbol.Text
		} else if site := w.Sites().Living(symbol.Placed); site != nil && !seen[symbol.Placed] {
			if seen == nil {
				seen = map[layout.ID]bool{}
			}
			s.Sites, seen[symbol.Placed] = append(s.Sites, site.Tombstone()), true
		}
	}
	return s
}

// Name implements [layout.Names].
func (s *Symbols) Name(number uint32) (string, bool) {
	text, ok := s.Names[number]
	return text, ok
}

// Introduce tells a world of the sites, so that references to them resolve on its clients.
func (s *Symbols) Introduce(w *store.World) {
	for _, site := range s.Sites {
		w.MeetSite(site)
	}
}

// NewCall returns one of a world's calls in terms that any process can read.
func NewCall(w *store.World, call *store.Call) *Call {
	return &Call{call.Number, call.Args, NewSymbols(w, call.Uses)}
}

// In returns the call in a world's own terms.
func (c *Call) In(w *store.World, catalog *schema.Catalog) (*store.Call, error) {
	if c == nil || c.Number < 0 || c.Number >= len(catalog.Calls) || catalog.Calls[c.Number].Command || len(c.Args) > wire.MaxCallArguments {
		return nil, ErrMalformed
	}
	def := catalog.Calls[c.Number]
	if len(c.Symbols.Names)+len(c.Symbols.Sites) == 0 {
		return &store.Call{Call: wire.Call{Number: c.Number, Args: c.Args}, Def: def}, nil
	}
	c.Symbols.Introduce(w)
	return w.RecodeCall(def, c.Number, c.Args, &c.Symbols)
}
