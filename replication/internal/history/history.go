package history

import (
	"math"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Config is what a [History] needs.
type Config struct {
	World *store.World
	Class *store.Class
	Clock *wire.GameClock
	// Limit is how far back the history goes.
	Limit time.Duration
	// NeedLags is told the class of each actor whose lag decides how an object is drawn.
	NeedLags func(*store.Class)
}

// A History holds the past of a class's objects, and of whatever they ride on.
type History struct {
	config Config
	pasts  map[layout.ID]*past
	cancel func()
}

// New starts a history. The objects that are there already count as having stood still.
func New(config Config) *History {
	h := &History{config: config, pasts: map[layout.ID]*past{}}
	for _, o := range config.Class.Objects() {
		if !o.IsDying() {
			h.follow(o)
		}
	}
	h.cancel = config.World.Subscribe(h.take)
	return h
}

// Close stops the history, and empties it.
func (h *History) Close() {
	h.cancel()
	h.pasts = nil
}

func (h *History) timeAt(frame uint64) time.Duration { return h.config.Clock.At(float64(frame)) }

func (h *History) take(e store.Event) {
	switch o := e.Object; e.Kind {
	case store.Created:
		if o.Class() == h.config.Class {
			h.follow(o).born = h.timeAt(e.Frame)
		}
	case store.Edited:
		if p := h.pasts[o.ID()]; p != nil {
			h.record(p, o)
		}
	case store.Destroyed:
		h.forget(o)
	}
}

// follow returns an object's past, which starts now if it has none.
func (h *History) follow(o *store.Object) *past {
	p := h.pasts[o.ID()]
	if p == nil {
		p = &past{layout: o.Class().Def().Layout, actor: o.Root().ID(), born: math.MinInt64}
		h.pasts[o.ID()] = p
		h.config.NeedLags(o.Root().Class())
		h.record(p, o)
	}
	return p
}

func (h *History) record(p *past, o *store.Object) {
	frame := h.config.World.Frame()
	s := sample{start: h.timeAt(frame - 1), end: h.timeAt(frame)}
	if o.Root().TeleportedAfter(frame - 1) {
		s.start = s.end
	}
	if carrier := o.Carrier(); carrier != nil {
		s.carrier = h.follow(carrier)
	}
	p.add(s, o.State(), s.end-h.config.Limit)
}

func (h *History) forget(o *store.Object) {
	delete(h.pasts, o.ID())
	for child := range o.Children() {
		h.forget(child)
	}
}

// AsDrawn sets state to an object's as a client drew it, given that client's lags and its drawn
// time. It reports whether the object was there then, and still is. A rider's state comes in the
// world's terms. State shares memory with the history, until the next commit.
func (h *History) AsDrawn(id layout.ID, lags Lags, drawn time.Duration, state layout.Ptr) bool {
	p := h.pasts[id]
	if p == nil || p.layout != h.config.Class.Def().Layout { // it may be a carrier's
		return false
	}
	now := h.timeAt(h.config.World.Frame())
	earliest := now - h.config.Limit
	v := view{lags: lags, drawn: min(max(drawn, earliest), now), earliest: earliest, height: h.config.World.Height()}
	return p.show(&v, state)
}
