package replica

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/wire"
)

// A view says whether a session has all that is relevant to it, after its first view.
type view struct {
	renewing bool   // as the server last said
	heard    uint64 // the Level messages that it had read by then
	lastLoad uint64 // the number of the last that loaded a level
	shown    bool   // the game has last been told that it is complete
}

// ViewComplete reports whether the first view has arrived, and no renewal is under way.
func (c *Client) ViewComplete() bool {
	v := &c.session.view
	return c.Complete() && !v.renewing && v.heard >= v.lastLoad
}

func (s *session) takeView(r *bitio.Reader) {
	if news := wire.ReadView(r); r.Err() == nil {
		s.view.renewing, s.view.heard = !news.Complete, news.Heard
		s.reviewView()
	}
}

// completeFirstView notes that, along with any change that it makes to the view.
func (s *session) completeFirstView() {
	s.complete = true
	s.view.shown = s.client.ViewComplete()
	s.client.notifier.note(note{kind: EventComplete, viewComplete: s.view.shown})
}

// reviewView notes a change that the game has yet to be told of, and returns whether there is one.
func (s *session) reviewView() (changed bool) {
	complete := s.client.ViewComplete()
	if complete == s.view.shown || s.link == nil {
		return false
	}
	s.view.shown = complete
	if complete {
		s.client.notifier.note(note{kind: EventViewComplete})
	} else {
		s.client.notifier.note(note{kind: EventViewIncomplete})
	}
	return true
}
