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
	// isRebuilding says that the session rejoins, and lacks its new gateway's first view.
	isRebuilding bool
}

// ViewComplete reports whether the first view has arrived, and no renewal is under way.
func (c *Client) ViewComplete() bool {
	v := &c.session.view
	return c.Complete() && !v.isRebuilding && !v.renewing && v.heard >= v.lastLoad
}

func (s *session) takeView(r *bitio.Reader) {
	if news := wire.ReadView(r); r.Err() == nil {
		s.view.renewing, s.view.heard = !news.Complete, news.Heard
		s.reviewView()
	}
}

// completeFirstView notes that, along with any change that it makes to the view.
func (s *session) completeFirstView() {
	s.view.isRebuilding = false
	if s.complete { // it has rejoined
		s.reviewView()
		return
	}
	s.complete = true
	s.closeOrphansIfComplete()
	s.view.shown = s.client.ViewComplete()
	s.client.notifier.note(note{kind: EventComplete, viewComplete: s.view.shown})
}

// closeOrphansIfComplete reports whether it has closed any.
func (s *session) closeOrphansIfComplete() bool {
	w := &s.client.world
	due := len(w.orphans) > 0 && s.client.ViewComplete()
	if due {
		w.closeOrphans()
	}
	return due
}

// reviewView notes the changes that the game has yet to be told of, and returns whether there are any.
func (s *session) reviewView() (changed bool) {
	changed = s.closeOrphansIfComplete()
	complete := s.client.ViewComplete()
	if complete == s.view.shown || s.link == nil {
		return changed
	}
	s.view.shown = complete
	if complete {
		s.client.notifier.note(note{kind: EventViewComplete})
	} else {
		s.client.notifier.note(note{kind: EventViewIncomplete})
	}
	return true
}
