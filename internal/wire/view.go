package wire

import "github.com/repgraph/repgraph/internal/bitio"

// MessageView is from the server.
const MessageView MessageKind = 16

// A View says that a client's view is being renewed, or that it is complete again.
type View struct {
	Complete bool
	// Heard counts the client's [Level] messages that the server has read. The view
	// is not complete for a later load.
	Heard uint64
}

// Message encodes it.
func (v View) Message() []byte {
	return message(MessageView, func(w *bitio.Writer) {
		w.Bool(v.Complete)
		w.Uvarint(v.Heard)
	})
}

// ReadView reads the body of a [View].
func ReadView(r *bitio.Reader) View { return View{Complete: r.Bool(), Heard: r.Uvarint()} }
