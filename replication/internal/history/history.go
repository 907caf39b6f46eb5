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
	// FrameOf returns the frame that an object's state is from.
	FrameOf func(*store.Object) uint64
	// NeedLags is told the class of each actor whose lag decides how an object is drawn.
	NeedLags func(*store.Class)
}

// A History holds the past of a class's objects, and of whatever they ride on.
type History struct {
	config Config
	pasts  map[layout.ID]*past
	// parted are those that have been handed over, or were ghosts. Each may be back as the other, in a frame or so.
	parted []parting
	cancel func()
}

type parting struct {
	id    layout.ID
	frame uint64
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
		h.forgetParted()
		if p := h.pasts[o.ID()]; p != nil && p.partedIn != 0 {
			p.partedIn = 0
			h.record(p, o)
		} else if o.Class() == h.config.Class {
			h.follow(o).born = h.timeAt(e.Frame)
		}
	case store.Edited:
		if p := h.pasts[o.ID()]; p != nil {
			h.record(p, o)
		}
	case store.Destroyed:
		h.forgetParted()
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
	p.frame = max(p.frame, h.config.FrameOf(o))
	s := sample{start: h.timeAt(p.frame - 1), end: h.timeAt(p.frame), height: h.config.World.Height()}
	if o.Root().TeleportedAfter(h.config.World.Frame() - 1) {
		s.start = s.end
	}
	if carrier := o.Carrier(); carrier != nil {
		s.carrier = h.follow(carrier)
	}
	p.add(s, o.State(), s.end-h.config.Limit)
}

func (h *History) forget(o *store.Object) {
	if p := h.pasts[o.ID()]; p != nil && o.Root().IsHandedOver() {
		if o.IsGhost() { // its last frame will never be committed here
			h.record(p, o)
		}
		p.partedIn = h.config.World.Frame()
		h.parted = append(h.parted, parting{o.ID(), p.partedIn})
	} else {
		delete(h.pasts, o.ID())
	}
	for child := range o.Children() {
		h.forget(child)
	}
}

func (h *History) forgetParted() {
	for ; len(h.parted) > 0 && h.parted[0].frame+1 < h.config.World.Frame(); h.parted = h.parted[1:] {
		if first := h.parted[0]; h.pasts[first.id] != nil && h.pasts[first.id].partedIn == first.frame {
			delete(h.pasts, first.id)
		}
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
	v := view{lags: lags, drawn: min(max(drawn, earliest), now), earliest: earliest}
	return p.show(&v, state)
}
