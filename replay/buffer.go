package replay

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/replication"
)

// A Buffer is a recorder that keeps only the last few seconds, in memory, from which
// clips are cut. Its methods belong to the goroutine that steps the server.
type Buffer struct {
	server   *replication.Server
	isPlayer bool
	window   *replayfile.Window
	stop     func()
}

// KeepLast starts to keep so much of the game's time, as a player is sent it, until that
// player leaves. Unlike in a replay from [Record], tags that name replay have no effect.
//
// With a nil player it keeps every actor, as Record does by default.
func KeepLast(server *replication.Server, length time.Duration, player *replication.Conn) (*Buffer, error) {
	if length <= 0 {
		return nil, fmt.Errorf("replay: a buffer of %v; use a time above zero", length)
	}
	handle, err := handleOf(server, player)
	if err != nil {
		return nil, err
	}
	b := &Buffer{server: server, isPlayer: player != nil, window: replayfile.NewWindow(length)}
	if b.stop, err = server.Tools(introspect.Key{}).RecordAsSent(b.window, handle); err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	return b, nil
}

// Close stops the buffer. Clips can still be cut from what it has.
func (b *Buffer) Close() { b.stop() }

// Clip cuts all that the buffer has, up to the last frame that was sent. That includes
// its player's secrets, so for another player use [Buffer.ClipFor].
func (b *Buffer) Clip() (*Clip, error) { return cut(b, b) }

// ClipFor cuts this buffer's view for the player of another, as for a kill-cam. The clip has
// the frames, objects and calls that are in both buffers, with the fields that the receiver
// was sent. So it holds no actor, field or call that the receiver could not see at the time.
func (b *Buffer) ClipFor(receiver *Buffer) (*Clip, error) {
	if receiver == nil || !receiver.isPlayer || receiver.server != b.server {
		return nil, errors.New("replay: a clip's receiver needs a buffer of its own, from KeepLast on the same server")
	}
	return cut(receiver, b)
}

func cut(source, view *Buffer) (*Clip, error) {
	from, hasSource := source.window.Span()
	through, hasView := view.window.Span()
	if !hasSource || !hasView {
		return nil, errors.New("replay: the buffer has no whole frame yet")
	}
	if from.Last < through.First || through.Last < from.First {
		return nil, errors.New("replay: the two buffers have no frame in common, since one stopped too long ago")
	}
	return &Clip{from, through}, nil
}

// A Clip is a few seconds from a [Buffer]. Cutting one copies nothing, and later frames do not change it.
type Clip struct{ source, view replayfile.Span }

// Bytes returns the clip as a replay, for [NewPlayer] or a file. It plays
// every frame to do so. Any goroutine may call it, so the server need not wait.
func (c *Clip) Bytes() ([]byte, error) {
	var file bytes.Buffer
	if err := replayfile.WriteClip(&file, c.source, c.view); err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	return file.Bytes(), nil
}
