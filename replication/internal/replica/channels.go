package replica

import (
	"github.com/repgraph/repgraph/internal/wire"
)

// A channel's life, on the client's side:
//
//	           Open                        Keep
//	 empty ──────────▶ has an actor ─────────────▶ has a stale one
//	   ▲                    │       ◀─────────────       │
//	   │              Close │            Open            │ Close
//	   └────────────────────┴────────────────────────────┘
//
// A record of a frame no later than the channel's is ignored in every state.
// An Update needs an actor. A
// reliable call waits on an empty channel for its next Open.

// A channel outlives its actor, so that late packets can be read and ignored.
type channel struct {
	frame   uint64 // of the last record applied
	class   *Class
	replica *Object
	calls   []heldCall // that came before their actor's open
	tag     uint64     // of its next call in order, or zero
}

// channelTable is paged, so that a high number costs little memory.
type channelTable struct{ pages []*[channelPage]channel }

const channelPage = 64

func (t *channelTable) peek(number wire.Channel) channel {
	if page := int(number / channelPage); page < len(t.pages) && t.pages[page] != nil {
		return t.pages[page][number%channelPage]
	}
	return channel{}
}

func (t *channelTable) at(number wire.Channel) *channel {
	page := int(number / channelPage)
	if page >= len(t.pages) {
		t.pages = append(t.pages, make([]*[channelPage]channel, page+1-len(t.pages))...)
	}
	if t.pages[page] == nil {
		t.pages[page] = new([channelPage]channel)
	}
	return &t.pages[page][number%channelPage]
}
