package sim

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/repgraph/repgraph/checks/wiretap"
	"github.com/repgraph/repgraph/replication"
)

// A Recording is all that one client was sent and what it made of that, so that
// another client can be given the same packets and compared. It marshals to JSON.
//
// It leaves out what the client's game did, so record without the features that
// the other client cannot follow by itself: [Placed], [Levels], [Deferred] and
// [SlowClients].
type Recording struct {
	// Schema is the client's.
	Schema *replication.Schema `json:"schema"`
	Frames []RecordedFrame     `json:"frames"`
}

// A RecordedFrame is one call of [replication.Client.Receive].
type RecordedFrame struct {
	// Time is in microseconds since the run began.
	Time int64 `json:"time"`
	// Connects says that a new link began before the packets, and Closes that the
	// server ended the link after them.
	Connects bool `json:"connects,omitempty"`
	Closes   bool `json:"closes,omitempty"`
	// Drops says that it ended as a path does that fails.
	Drops bool `json:"drops,omitempty"`
	// Packets are as they arrived, after the link's faults.
	Packets [][]byte        `json:"packets,omitempty"`
	Events  []RecordedEvent `json:"events,omitempty"`
}

// A RecordedEvent is a [replication.Event]. States are as of the end of its frame.
type RecordedEvent struct {
	Kind    string         `json:"kind"`
	ID      replication.ID `json:"id,omitempty"`
	Class   string         `json:"class,omitempty"`
	Parent  replication.ID `json:"parent,omitempty"`
	Owned   bool           `json:"owned,omitempty"`
	Carrier replication.ID `json:"carrier,omitempty"`
	// World is where a rider is, in thousandths. They are rounded off-centre, away from any tie.
	World  []int64 `json:"world,omitempty"`
	State  any     `json:"state,omitempty"`
	Reason string  `json:"reason,omitempty"`
	Call   string  `json:"call,omitempty"`
	Args   any     `json:"args,omitempty"`
}

// A recorder stands between a client and its transport.
type recorder struct {
	tap       wiretap.Recorder
	recording *Recording
	start     time.Time
}

func newRecorder(p *player) *recorder {
	p.config.Record.Schema = p.build.schema
	return &recorder{recording: p.config.Record, start: p.now}
}

func (rec *recorder) receive(p *player) {
	rec.tap.Transport, rec.tap.Last = p.link, wiretap.Input{}
	p.client.Receive(p.now, &rec.tap)
	in := rec.tap.Last
	frame := RecordedFrame{Time: p.now.Sub(rec.start).Microseconds(), Connects: in.Connect, Closes: in.Closed, Drops: in.Dropped, Packets: in.Packets}
	for e := range p.client.Events() {
		event := RecordedEvent{
			Kind: e.Kind.String(), ID: e.Replica.ID(), Class: e.Replica.Class(), Parent: e.Replica.Parent().ID(), Owned: e.Replica.Owned(),
			State: p.build.plainState(e.Replica), Call: e.Call, Args: plain(reflect.ValueOf(e.Args)),
		}
		if at := e.Replica.WorldPosition(); e.Replica.Rides() {
			event.Carrier = e.Replica.Carrier().ID()
			for _, axis := range (point{at.X, at.Y, at.Z}) {
				event.World = append(event.World, int64(math.Round(axis*1000+0.137)))
			}
		}
		if e.Kind == replication.EventLeave {
			event.Reason = e.Reason.String()
		}
		frame.Events = append(frame.Events, event)
	}
	rec.recording.Frames = append(rec.recording.Frames, frame)
}

// plain returns a deep copy of a value that marshals to JSON. Structs, maps and
// lists become objects, references their IDs, and custom codecs their bytes.
func plain(v reflect.Value) any {
	v = reflect.Indirect(v)
	if !v.IsValid() {
		return nil
	}
	object := map[string]any{}
	switch x := v.Interface().(type) {
	case []byte:
		return append([]byte{}, x...)
	case path:
		return x.AppendReplica([]byte{})
	case time.Time:
		encoded, _ := x.MarshalBinary() // it is in UTC
		return encoded
	case replication.Ref[walker]:
		return x.ID()
	case items:
		for key, it := range x.All() {
			object[fmt.Sprint(key)] = it
		}
		return object
	}
	switch v.Kind() {
	case reflect.Struct:
		for f, value := range v.Fields() {
			object[f.Name] = plain(value)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			object[fmt.Sprint(key)] = plain(value)
		}
	case reflect.Array, reflect.Slice:
		elements := make([]any, v.Len())
		for i := range elements {
			elements[i] = plain(v.Index(i))
		}
		return elements
	default:
		return v.Interface()
	}
	return object
}
