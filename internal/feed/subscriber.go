package feed

import (
	"encoding/binary"
	"slices"

	"github.com/repgraph/repgraph/internal/layout/exact"
)

// The bounds on what a subscriber holds. What it has no room for, it asks for again later.
const (
	maxBuffered = 64 << 20
	maxSources  = 4096
)

// A Subscriber follows feeds, from every publisher on the bus.
type Subscriber struct {
	*Endpoint
	followed map[Key]bool
	sources  []*Source // in the order in which they were first heard
	byID     map[ID]*Source
	buffered int // bytes

	manifests exact.Of[manifest]
	requests  exact.Of[request]
}

// Subscribe has the endpoint take frames.
func (e *Endpoint) Subscribe() *Subscriber {
	e.subscriber = &Subscriber{Endpoint: e, followed: map[Key]bool{}, byID: map[ID]*Source{}}
	e.bus.Subscribe(manifestKey.subject())
	return e.subscriber
}

// Follow asks each source for a feed: first a snapshot, and then its changes.
func (s *Subscriber) Follow(key Key) {
	if s.followed[key] {
		return
	}
	s.followed[key] = true
	s.bus.Subscribe(key.subject())
	for _, source := range s.sources {
		source.want(key)
	}
}

// Unfollow ends a feed at once. No later frame has anything of it.
func (s *Subscriber) Unfollow(key Key) {
	delete(s.followed, key)
	s.bus.Unsubscribe(key.subject())
	for _, source := range s.sources {
		delete(source.live, key)
		delete(source.wanted, key)
	}
}

// Sources returns the publishers that have been heard. The caller must not change the slice.
func (s *Subscriber) Sources() []*Source { return s.sources }

// Source returns the one with an ID, or nil.
func (s *Subscriber) Source(id ID) *Source { return s.byID[id] }

// Drop forgets a source. If it is heard again, it is a new one.
func (s *Subscriber) Drop(source *Source) {
	for _, frame := range source.frames {
		s.buffered -= frame.bytes
	}
	source.frames = nil
	delete(s.byID, source.ID)
	s.sources = slices.DeleteFunc(slices.Clone(s.sources), func(other *Source) bool { return other == source })
}

func (s *Subscriber) takePart(from ID, data []byte) error {
	p, err := readPart(data)
	if err != nil || p.For != 0 && p.For != s.id {
		return errMalformed
	}
	source := s.byID[from]
	switch {
	case source != nil:
		return source.take(&p)
	case p.address == address{Key: manifestKey} && len(s.sources) < maxSources:
		s.addSource(from, p.serial)
	}
	return nil
}

// addSource starts with the frame after the one that was heard, which holds nothing that is live.
func (s *Subscriber) addSource(id ID, heard uint64) {
	source := &Source{
		ID: id, subscriber: s, next: heard + 1, newest: heard, heardAt: s.now,
		frames: map[uint64]*arrivingFrame{}, live: map[Key]bool{}, wanted: map[Key]*wish{},
	}
	for key := range s.followed {
		source.want(key)
	}
	s.sources, s.byID[id] = append(s.sources, source), source
}

func (s *Subscriber) takeTooLate(from ID, data []byte) error {
	if len(data) != 8 {
		return errMalformed
	}
	// What was asked for may have come since.
	if source := s.byID[from]; source != nil && binary.LittleEndian.Uint64(data) == source.next {
		_, ready := source.Ready()
		source.lost = source.lost || !ready
	}
	return nil
}

func (s *Subscriber) ask() {
	for _, source := range s.sources {
		r := request{Snapshots: source.dueWants(), Missing: source.dueMissing()}
		if len(r.Snapshots)+len(r.Missing) > 0 {
			s.send(source.ID.subject(), s.requests.Append(appendHeader(nil, kindRequest, s.id), &r))
		}
	}
}
