package tape

import "github.com/repgraph/repgraph/internal/layout"

// A Sink is a recorder, as a server sees it.
type Sink interface {
	// Start is given the description of the server's schema.
	Start(description []byte) error
	// Write takes a frame, to which it may add data for the objects that has
	// reports, and empties it. An error ends the recording.
	Write(f *Frame, clock Clock, has func(layout.ID) bool) error
	// Stop says that no more frames will come.
	Stop()
}

// A Viewer is the handler with which a client polls its transport.
type Viewer interface {
	// Watch ends the client's connection, and starts one that shows a replay.
	Watch(*Schema) Screen
}

// A Screen is a client that shows a replay.
type Screen interface {
	// On reports whether the client is still watching.
	On() bool
	// Show applies one record of the frame that the world is at.
	Show(*World, Event)
	// Jump makes the client's replicas those of the world.
	Jump(*World)
	// EndFrame calls the game's callbacks.
	EndFrame(*World)
	// Glide sets the client's clock, in frames.
	Glide(frame float64)
	// Stop disconnects the client.
	Stop(why error)
}
