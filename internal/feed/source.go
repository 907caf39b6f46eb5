package feed

import (
	"bytes"
	"cmp"
	"slices"
	"time"
)

const (
	// maxLag is how many frames a subscriber can be behind.
	maxLag = 1 << 14
	// One request is for the bodies of at most askWindow frames, and for askCount of those and of snapshots.
	askWindow, askCount = 256, 8192
	// These are how long it waits for an answer before it asks again.
	resendPatience, snapshotPatience = 50 * time.Millisecond, 250 * time.Millisecond
	// partOverhead is about what a part takes in memory, besides its bytes.
	partOverhead = 256
)

// A Source is a publisher, as one subscriber knows it.
type Source struct {
	ID ID

	subscriber   *Subscriber
	next, newest uint64 // the serials of the frame to give out, and of the last manifest heard
	frames       map[uint64]*arrivingFrame
	live         map[Key]bool
	wanted       map[Key]*wish // followed, and not yet live
	heardAt      time.Duration
	newestFrame  uint64
	lost         bool

	askedAt      time.Duration
	askedThrough uint64
}

type wish struct {
	askAt    time.Duration
	promised bool // a manifest lists its snapshot
}

type arrivingFrame struct {
	manifest *manifest
	bodies   map[address]*arrivingBody
	bytes    int
	isWhole  bool
}

type arrivingBody struct {
	parts   map[int][]byte // until it is whole
	count   int
	data    []byte
	isWhole bool
}

// A Body is what one feed says in a frame.
type Body struct {
	Key Key
	// Snapshot says that it is all that the feed holds at the end of the frame.
	Snapshot bool
	Data     []byte
}

// HeardAt returns when the last new manifest arrived.
func (s *Source) HeardAt() time.Duration { return s.heardAt }

// IsLost reports whether a frame will never be whole. The caller then drops the source.
func (s *Source) IsLost() bool { return s.lost }

// Lag returns how many frames have been heard of, and not yet been taken.
func (s *Source) Lag() int { return int(min(s.newest+1-s.next, maxLag)) }

// IsLive reports whether the source has given its snapshot of a feed.
func (s *Source) IsLive(key Key) bool { return s.live[key] }

// Ready returns the number of the next frame, if that is whole.
func (s *Source) Ready() (frame uint64, ok bool) {
	f := s.frames[s.next]
	if f == nil || f.manifest == nil || s.lost {
		return 0, false
	}
	// No feed becomes live before the frame is taken, so one that is whole stays so.
	f.isWhole = f.isWhole || len(s.lacking(f)) == 0
	return f.manifest.Frame, f.isWhole
}

// NewestFrame returns the highest number of a frame that has been heard of.
func (s *Source) NewestFrame() uint64 { return s.newestFrame }

// After returns the causes of the frame that is ready.
func (s *Source) After() []Cause { return s.frames[s.next].manifest.After }

// WantAgain asks for new snapshots of all that is live, but for one feed.
func (s *Source) WantAgain(except Key) {
	for key := range s.live {
		if key != except {
			delete(s.live, key)
			s.want(key)
		}
	}
}

// Peek returns the bodies of the frame that is ready, with the snapshots last.
func (s *Source) Peek() (bodies []Body) {
	f := s.frames[s.next]
	for _, a := range s.needed(f.manifest) {
		// Only a snapshot that has been wanted since the frame became whole can be lacking.
		if body := f.bodies[a]; body != nil && body.isWhole {
			bodies = append(bodies, Body{a.Key, a.For != 0 && a.Key != Private, body.data})
		}
	}
	return bodies
}

// Take is Peek, and goes on to the next frame.
func (s *Source) Take() []Body {
	f, bodies := s.frames[s.next], s.Peek()
	for _, body := range bodies {
		if body.Snapshot {
			delete(s.wanted, body.Key)
			s.live[body.Key] = true
		}
	}
	s.subscriber.buffered -= f.bytes
	delete(s.frames, s.next)
	s.next++
	return bodies
}

// needed returns those of a frame's bodies that are for this subscriber.
func (s *Source) needed(m *manifest) (bodies []address) {
	for _, key := range m.Public {
		if s.live[key] {
			bodies = append(bodies, address{Key: key})
		}
	}
	public := len(bodies)
	for _, a := range m.Addressed {
		if a.For == s.subscriber.id && (a.Key == Private || s.wanted[a.Key] != nil) {
			bodies = append(bodies, a)
		}
	}
	slices.SortFunc(bodies[public:], func(a, b address) int { return cmp.Compare(a.Key, b.Key) })
	return bodies
}

func (s *Source) lacking(f *arrivingFrame) []address {
	if f == nil || f.manifest == nil {
		return []address{{Key: manifestKey}}
	}
	return slices.DeleteFunc(s.needed(f.manifest), func(a address) bool { return f.bodies[a] != nil && f.bodies[a].isWhole })
}

func (s *Source) take(p *part) error {
	sub, isManifest := s.subscriber, p.address == address{Key: manifestKey}
	if isManifest && p.serial > s.newest {
		s.newest, s.heardAt = p.serial, sub.now
		s.lost = s.lost || s.newest+1-s.next > maxLag
	}
	room := maxBuffered - sub.buffered
	if f := s.frames[s.next]; p.serial == s.next && f != nil { // or later frames could shut this one out
		room = max(room, 2*MaxBody-1-f.bytes)
	} else if p.serial == s.next {
		room = MaxBody
	}
	if p.serial < s.next || p.serial-s.next > maxLag || len(p.data)+partOverhead > room || s.lost {
		return nil
	}
	f := s.frames[p.serial]
	if f == nil {
		f = &arrivingFrame{bodies: map[address]*arrivingBody{}}
		s.frames[p.serial] = f
	}
	body := f.bodies[p.address]
	if body == nil {
		body = &arrivingBody{count: p.count}
		f.bodies[p.address] = body
	}
	if body.count != p.count {
		return errMalformed
	}
	if !body.add(p) {
		return nil
	}
	f.bytes += len(p.data) + partOverhead
	sub.buffered += len(p.data) + partOverhead
	if isManifest && body.isWhole {
		return s.takeManifest(f, body.data)
	}
	return nil
}

// add reports whether the part is new.
func (b *arrivingBody) add(p *part) bool {
	if _, has := b.parts[p.index]; has || b.isWhole {
		return false
	}
	if b.count == 1 {
		b.data, b.isWhole = p.data, true
		return true
	}
	if b.parts == nil {
		b.parts = map[int][]byte{}
	}
	b.parts[p.index] = p.data
	if len(b.parts) == b.count {
		inOrder := make([][]byte, b.count)
		for index, data := range b.parts {
			inOrder[index] = data
		}
		b.data, b.parts, b.isWhole = bytes.Join(inOrder, nil), nil, true
	}
	return true
}

func (s *Source) takeManifest(f *arrivingFrame, data []byte) error {
	m, err := s.subscriber.manifests.Read(data)
	if err != nil {
		delete(f.bodies, address{Key: manifestKey})
		return err
	}
	f.manifest, s.newestFrame = m, max(s.newestFrame, m.Frame)
	for _, a := range m.Addressed {
		if w := s.wanted[a.Key]; w != nil && a.For == s.subscriber.id {
			w.promised = true
		}
	}
	return nil
}

func (s *Source) want(key Key) { s.wanted[key] = &wish{askAt: s.subscriber.now} }

// dueWants returns the feeds whose snapshots are to be asked for now.
func (s *Source) dueWants() (keys []Key) {
	now := s.subscriber.now
	for key, w := range s.wanted {
		if !w.promised && w.askAt <= now {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	keys = keys[:min(len(keys), askCount)]
	for _, key := range keys {
		s.wanted[key].askAt = now + snapshotPatience
	}
	return keys
}

// dueMissing returns the bodies that are to be asked for now. That is only while the next frame lacks one.
func (s *Source) dueMissing() (all []missing) {
	now := s.subscriber.now
	if _, ready := s.Ready(); ready || s.lost || s.next > s.newest || s.next <= s.askedThrough && now < s.askedAt+resendPatience {
		return nil
	}
	count := 0
	for serial := s.next; serial <= s.newest && serial < s.next+askWindow && count < askCount; serial++ {
		if bodies := s.lacking(s.frames[serial]); len(bodies) > 0 {
			bodies = bodies[:min(len(bodies), askCount)]
			all, count = append(all, missing{serial, bodies}), count+len(bodies)
		}
	}
	s.askedAt, s.askedThrough = now, all[len(all)-1].Serial
	s.subscriber.stats.Gaps++
	return all
}
