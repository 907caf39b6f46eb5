package replication

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/history"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// KeepHistory implements [introspect.Server].
func (t tools) KeepHistory(name string, state reflect.Type, limit time.Duration) (introspect.History, error) {
	s := t.server
	for _, class := range s.world.Classes() {
		if def := class.Def(); def.Name == name && def.Layout.Type == state {
			config := history.Config{World: s.world, Class: class, Clock: &s.clock, Limit: limit, NeedLags: s.roster.askForLags, FrameOf: s.frameOf}
			return classHistory{history.New(config), s}, nil
		}
	}
	return nil, fmt.Errorf("class %s is not in the server's schema", name)
}

// A classHistory joins a history to the claims of a server's clients.
type classHistory struct {
	*history.History
	server *Server
}

// AsDrawn implements [introspect.History].
func (h classHistory) AsDrawn(id layout.ID, by graph.Conn, drawn time.Duration, state layout.Ptr) bool {
	var lags history.Lags
	if c := h.server.ConnOf(by); c != nil {
		lags = c.lags
	}
	return h.History.AsDrawn(id, lags, drawn, state)
}

// askForLags has all clients, present and future, report how they draw the actors of a class.
func (r *roster) askForLags(class *store.Class) {
	number := wire.Rewound(slices.Index(r.server.world.Classes(), class))
	if slices.Contains(r.rewound, number) {
		return
	}
	r.rewound = append(r.rewound, number)
	for c := range r.server.Conns() {
		c.peer.askForLags(number)
	}
}

func (p *peer) askForLags(classes ...wire.Rewound) {
	for _, class := range classes {
		p.post(class.Message(), "a request for lags")
	}
}

func (p *peer) takeLags(r *bitio.Reader) {
	report := wire.ReadLags(r)
	if p.charge(r) && len(p.roster.rewound) > 0 {
		p.conn.lags.Take(report)
	}
}
