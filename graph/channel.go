package graph

import "slices"

// A channel is one actor on one connection. It counts the watches that hold the
// actor, so crossing a cell or lying in two nodes is invisible to the client.
//
// A watch holds an actor that is in its list, in range and not vetoed. Once a
// frame, applyHolds moves each channel whose holds have changed through these
// states. All but the last are a [Status].
//
//	              held                enter sent
//	┌─► absent ──────────► waiting ───────────────► open
//	│          ◄──────────   ▲     ◄───────────────  │ ▲
//	│            not held    │        enter lost     │ │
//	│                        │ held         not held │ │ held
//	│                        │                       ▼ │
//	│                      kept ◄───────────────── closing
//	│                        │    close frames end,   │
//	│             destroyed, │        with Keep       │ close frames end;
//	│              vetoed or │                        │ or destroyed,
//	│               torn off ▼                        │ vetoed or torn off
//	└─────────────────── unreleased ◄─────────────────┘
//	   leave confirmed
//
//	state       flags                     entered by
//	absent      none                      freeIfUnused, which frees its number
//	waiting     relevant                  arrive, enterAgain
//	open        relevant, entered, known  enter, arrive
//	closing     entered, known            depart
//	kept        kept, known               expire
//	unreleased  unreleased                leave
//
// The plan gets an [Enter] on the way from waiting to open, and a [Leave] on the
// way to kept or unreleased. Only an open channel gets an [Update]. Its flag owed
// says that it has changes to send, and a closing one catches up when it returns.
//
// The diagram leaves out these cases:
//
//   - An open channel whose actor is destroyed, vetoed or torn off goes through
//     closing within the frame, as does one with no close frames.
//   - A waiting channel is known if its enter was lost or it was kept before. The
//     client may have a copy, so when nothing holds it, it becomes kept or
//     unreleased instead of absent.
//   - An actor that is torn off while relevant gets a leave even if it never entered.
//   - An unreleased channel that is held again waits under its old number.
type channel struct {
	actor Actor
	// since is the first frame whose changes it may lack, if it is owed or not
	// relevant; and when it began to wait, if it has yet to enter.
	since stamp
	// due is when what is owed may be sent; or, while it is not relevant, the
	// first frame in which it was not.
	due    stamp
	sentAt stamp // no later than its last enter or update
	flags  channelFlags
}

type channelFlags uint32

const (
	relevant    channelFlags = 1 << iota // as of the last applyHolds
	entered                              // the client has it, or is being told
	known                                // the client may have a copy, so it needs a leave
	kept                                 // the client keeps a stale copy
	unreleased                           // its last leave has not been confirmed
	owed                                 // it has changes to be sent
	urgent                               // what is owed was forced
	updated                              // sentAt is an update's, not its enter's
	followed                             // its actor's dependents are watched
	subscribed                           // it is among its actor's subscribers
	getsTearOff                          // its actor is relevant in the frame it is torn off

	// These say that it is in a list of the connection, the worker or the plan.
	inOwed
	inWaiting
	inClosing
	inReview
	called
	planned
	unsent

	// The remaining bits count its holds, up to allHolds.
	oneHold
	allHolds = ^(oneHold - 1)
)

func (ch *channel) is(anyOf channelFlags) bool { return ch.flags&anyOf != 0 }

func (ch *channel) isHeld() bool { return ch.is(allHolds) }

func (ch *channel) set(f channelFlags, on bool) {
	ch.flags &^= f
	if on {
		ch.flags |= f
	}
}

// channelMarks let most changes be dealt with without reading their channels.
type channelMarks struct {
	slow   uint64 // it cannot simply be given every change as it comes
	queued uint64 // it is in the backlog or the enter queue, and will go with whatever changes it has by then
}

type channelTable struct {
	marks     []channelMarks // for each 64 channels
	confirmed []Channel      // given to Release since the last plan
	owed      []Channel
	waiting   []Channel // relevant, but yet to enter or to be queued
	closing   []closingChannel
	channels  []channel
	origin    Frame // of their stamps
	index     channelIndex
	numbers   channelNumbers
	backlog   backlog
	enters    enterQueue
	open      int // how many have entered
	// longestPace is the longest period for which a change has waited in a watch.
	longestPace uint8
	// surplusHolds are those that a channel has no bits to count.
	surplusHolds map[Channel]int
}

// reserve makes room for a first view of n actors at one go, and some to spare.
func (t *channelTable) reserve(n int) {
	n += n/8 + 2*runLength
	t.channels, t.marks = slices.Grow(t.channels, n), slices.Grow(t.marks, n/64+1)
	t.numbers.runs = slices.Grow(t.numbers.runs, n/runLength+1)
	t.reserveIndex(n)
}

// channelFor returns an actor's channel, which it makes if need be.
func (t *channelTable) channelFor(a Actor, kind numberKind) Channel {
	if number := t.channelOf(a); number != 0 {
		return number
	}
	number := t.numbers.take(kind)
	for int(number) >= len(t.channels) {
		t.channels = append(t.channels, channel{})
	}
	if int(number/64) == len(t.marks) {
		t.marks = append(t.marks, channelMarks{})
	}
	t.reserveIndex(len(t.channels))
	// A reused number may still be listed; those lists skip what no longer applies.
	t.channels[number] = channel{actor: a, flags: t.channels[number].flags & (inOwed | inWaiting)}
	t.index.add(a, number)
	return number
}

// freeIfUnused gives up a channel's number if nothing refers to it.
func (t *channelTable) freeIfUnused(number Channel) {
	ch := &t.channels[number]
	if !ch.is(allHolds|relevant|known|unreleased|inReview) && ch.actor != (Actor{}) {
		t.unindex(number)
		ch.actor = Actor{}
		t.numbers.give(number)
	}
}

// anySlow reports whether some channel may be slow.
func (t *channelTable) anySlow() bool {
	const mostRead = 32
	var slow uint64
	for i := range t.marks[:min(len(t.marks), mostRead)] {
		slow |= t.marks[i].slow
	}
	return slow != 0 || len(t.marks) > mostRead
}

func (t *channelTable) isSlow(number Channel) bool {
	return t.marks[number/64].slow>>(number%64)&1 != 0
}

func (t *channelTable) slowDown(number Channel) { t.marks[number/64].slow |= 1 << (number % 64) }

func (t *channelTable) reclassify(number Channel) {
	ch := &t.channels[number]
	simple := ch.flags&(allHolds|entered|owed) == oneHold|entered
	setBit(&t.marks[number/64].slow, uint8(number%64), ch.isHeld() && !simple)
}
