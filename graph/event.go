package graph

// An Event is something that nodes may need to act on. It is delivered during
// the call that causes it.
type Event struct {
	_ struct{}

	Kind  EventKind
	Actor Actor
	Conn  Conn
	Group string
}

// An EventKind says what happened, and so which fields of an [Event] are set.
type EventKind uint8

// The kinds of event. More may be added.
const (
	DormancyChanged EventKind = iota + 1 // Actor's mode changed
	DormancyFlushed                      // Actor was flushed
	UpdateForced                         // an update of Actor was forced
	OwnerChanged                         // Actor has a new owning connection; Conn is the old one
	Reshaped                             // Actor's settings, extents or scope changed
	ActorTornOff                         // Actor's last frame has passed; it is about to leave every list
	ActorDestroyed                       // Actor is about to be destroyed
	Connecting                           // Conn is new
	Disconnecting                        // Conn is about to go
	TargetsChanged                       // Conn's viewers follow other actors
	GroupChanged                         // Conn joined or left Group
	GroupRemoved                         // Group is gone; its connections have left it already
	CarrierChanged                       // Actor got on a carrier, or off one
)

// Observe calls f with every later [Event], for as long as the graph lives.
// Nodes, which can be removed, are [Observer]s instead.
func (g *Graph) Observe(f func(Event)) { g.listeners = append(g.listeners, f) }

func (g *Graph) emit(e Event) {
	g.nested++
	defer func() { g.nested-- }()
	for _, n := range g.observers {
		g.callNotify(n, e)
	}
	for _, f := range g.listeners {
		g.callListener(f, e)
	}
}
