package tsinterop_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/checks/wiretap"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

const zooSchema, aviarySchema = "schemas/zoo.json", "schemas/aviary.json"

func corpusSchemas() map[string]*replication.Schema {
	return map[string]*replication.Schema{zooSchema: newZoo().schema, aviarySchema: newFlock().schema}
}

// A viewer is a Go client that takes the steps of a case, through the public API alone.
type viewer struct {
	*zoo
	client   *replication.Client
	link     fakeLink
	fields   map[string][]layout.FieldDescription // of each class and call
	copies   map[string]replication.AnyReplica
	deferred map[replication.ID]replication.AnyReplica
}

func newViewer(t *testing.T, schemaFile string) *viewer {
	t.Helper()
	v := &viewer{
		zoo: newZoo(), fields: map[string][]layout.FieldDescription{},
		copies: map[string]replication.AnyReplica{}, deferred: map[replication.ID]replication.AnyReplica{},
	}
	schema := v.schema
	if schemaFile == aviarySchema {
		schema = newFlock().schema
	}
	var described struct {
		Classes, Calls []struct {
			Name   string
			Fields []layout.FieldDescription
		}
	}
	must(0, json.Unmarshal(must(json.Marshal(schema)), &described))
	for _, one := range append(described.Classes, described.Calls...) {
		v.fields[one.Name] = one.Fields
	}
	v.client = must(replication.NewClient(schema, replication.ClientConfig{}))
	v.client.OnFault(func(err error) { t.Error(err) })
	v.client.OnLevelRefused(func(string) {})
	return v
}

// take returns a step's events, and the view after it.
func (v *viewer) take(step corpusStep) ([][]any, view) {
	for _, action := range asRead(step.Do) {
		v.do(action)
	}
	now := time.Unix(1, 0).Add(time.Duration(step.At) * time.Millisecond)
	v.link.next = step.Input
	v.client.Receive(now, &v.link)
	v.client.Send(now, &v.link)
	return v.events(), v.view()
}

// do knows only the classes that the corpus places and defers.
func (v *viewer) do(action []any) {
	subject, _ := action[1].(string) // a level or a path
	switch action[0] {
	case "load":
		must(0, v.client.LoadLevel(subject))
	case "unload":
		v.client.UnloadLevel(subject)
	case "forget":
		v.client.ForgetLevel(subject)
	case "place":
		level, name, _ := strings.Cut(subject, "/")
		v.copies[subject] = must(v.doors.PlaceReplica(v.client, replication.Placement{Level: level, Name: name}, stateFrom[Door](action[3]))).AnyReplica
	case "attach":
		cut := strings.LastIndex(subject, "/")
		v.copies[subject] = must(v.gears.AttachPlacedReplica(v.copies[subject[:cut]], subject[cut+1:], stateFrom[Gear](action[3]))).AnyReplica
	case "defer":
		v.doors.DeferEnter(v.client, func(r replication.Replica[Door]) bool {
			v.deferred[r.ID()] = r.AnyReplica
			return true
		})
	case "admit":
		v.deferred[replication.ID(action[1].(float64))].Resume()
	default:
		panic(fmt.Sprint("there is no action ", action[0]))
	}
}

func stateFrom[T any](fields any) (state T) {
	must(0, json.Unmarshal([]byte(line(fields)), &state))
	return state
}

func (v *viewer) events() (events [][]any) {
	for e := range v.client.Events() {
		event := []any{e.Kind.String()}
		switch e.Kind {
		case replication.EventEnter, replication.EventChange, replication.EventStale:
			event = append(event, e.Replica.ID())
		case replication.EventLeave:
			event = append(event, e.Replica.ID(), e.Reason.String())
		case replication.EventCall:
			event = append(event, e.Replica.ID(), e.Call, v.fieldsOf(e.Call, e.Args))
		case replication.EventLevelRefused:
			event = append(event, e.Level)
		}
		events = append(events, event)
	}
	return events
}

func (v *viewer) view() view {
	c := v.client
	shown := view{"client": {"frame": c.Frame(), "clock": c.Time() > 0, "pawn": c.Pawn().ID()}}
	if c.Err() != nil { // this client goes on showing those of its last connection
		shown["client"]["frame"], shown["client"]["clock"] = 0, false
	}
	for r := range c.Replicas() {
		object := v.fieldsOf(r.Class(), r.State())
		object["$class"], object["$parent"], object["$stale"] = r.Class(), r.Parent().ID(), r.Stale()
		object["$owned"], object["$autonomous"] = r.Owned(), r.Role() == replication.Autonomous
		object["$ride"] = nil
		if at := r.WorldPosition(); r.Rides() {
			object["$ride"] = []any{r.Carrier().ID(), thousandths(at.X), thousandths(at.Y), thousandths(at.Z)}
		}
		shown[fmt.Sprint(uint64(r.ID()))] = object
	}
	for path, r := range v.copies {
		object := v.fieldsOf(r.Class(), r.State())
		object["$id"], object["$present"], object["$stale"] = r.ID(), r.Present(), r.Present() && r.Stale()
		shown[path] = object
	}
	return shown
}

func thousandths(v float64) int { return int(math.Round(1000 * v)) }

func (v *viewer) fieldsOf(classOrCall string, state any) map[string]any {
	fields := map[string]any{}
	for _, field := range v.fields[classOrCall] {
		value := reflect.Indirect(reflect.ValueOf(state))
		for name := range strings.SplitSeq(field.Name, ".") {
			value = value.FieldByName(name)
		}
		if diary, ok := value.Interface().(Diary); ok {
			value = reflect.ValueOf(diary.AppendReplica(nil))
		}
		fields[field.Name] = plain(value)
	}
	return fields
}

// A fakeLink is a client's transport that gives it what it is told to.
type fakeLink struct {
	next     wiretap.Input
	sent     [][]byte
	receiver netcore.Receiver
}

func (f *fakeLink) Poll(_ time.Time, h netcore.Handler) {
	if f.next.Connect {
		f.receiver = h.Connect(fakeEnd{f}, netcore.Peer{})
	}
	for _, packet := range f.next.Packets {
		f.receiver.Receive(packet)
	}
	if f.next.Dropped {
		f.receiver.Closed(netcore.Reason{Code: netcore.Broken})
	} else if f.next.Closed {
		f.receiver.Closed(netcore.Reason{Code: netcore.Shutdown})
	}
}

func (*fakeLink) Flush()       {}
func (*fakeLink) Close() error { return nil }

type fakeEnd struct{ link *fakeLink }

func (e fakeEnd) Send(packet []byte) { e.link.sent = append(e.link.sent, append([]byte{}, packet...)) }
func (fakeEnd) Close(netcore.Reason) {}
