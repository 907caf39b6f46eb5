package main

import (
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// remembered is how many lines a chatroom knows to have been said.
const remembered = 1024

// A chatroom passes each line on once. A reliable command is reliable only while
// its connection lasts, so a page that rejoins says again whatever it has not heard
// back, some of which may have arrived.
type chatroom struct {
	server *replication.Server
	recent []Chat
}

func (r *chatroom) say(conn *replication.Conn, s Say) {
	// The calls cannot fail, as Say's limit is tighter than Chat's.
	if i := slices.IndexFunc(r.recent, func(c Chat) bool { return c.Line == s.Line && c.Text == s.Text }); i >= 0 {
		_ = chats.To(conn, r.recent[i])
		return
	}
	pawn := walkers.Pawn(conn)
	chat := Chat{Line: s.Line, Speaker: pawn.Ref(), Name: pawn.Get().Name, Hue: pawn.Get().Hue, Text: s.Text}
	_ = chats.ToAll(r.server, chat)
	r.recent = append(r.recent, chat)
	if len(r.recent) > remembered {
		r.recent = r.recent[1:]
	}
}
