package replayfile

import "github.com/repgraph/repgraph/internal/layout"

// A Recorder takes the frames that a server records.
type Recorder interface {
	// Start is given the description of the server's schema.
	Start(description []byte) error
	// Write takes a frame, to which it may add data for the objects that has
	// reports, and empties it. An error ends the recording.
	Write(f *Frame, clock Clock, has func(layout.ID) bool) error
	// Backfill takes records that go at the start of the first frame, and empties f. From
	// a call before that frame's Write until the last, nothing can be written to the file.
	Backfill(f *Frame, last bool)
	// Stop says that no more frames will come.
	Stop()
}

// A PlaybackStarter is the handler with which a client polls its transport.
type PlaybackStarter interface {
	// StartPlayback ends the client's connection, and starts one that shows a replay.
	StartPlayback(*Schema) Playback
}

// A Playback is a client that shows a replay.
type Playback interface {
	// Active reports whether the client is still showing the replay.
	Active() bool
	// Err returns what the client could not show, if that has ended the playback.
	Err() error
	// Apply applies one record of the frame that the world is at.
	Apply(*World, Event)
	// Jump makes the client's replicas those of the world.
	Jump(*World)
	// EndFrame calls the game's callbacks.
	EndFrame(*World)
	// SetClock sets the client's clock, in frames.
	SetClock(frame float64)
	// Stop disconnects the client.
	Stop(why error)
}
