package tsinterop_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/repgraph/repgraph/checks/wiretap"
	"github.com/repgraph/repgraph/replication"
)

// A trace is one Go client's run, as clients/ts/test/interop/trace.ts reads it.
type trace struct {
	Name  string `json:"name"`
	Delay int    `json:"delay"` // the interpolation delay, in milliseconds
	Steps []step `json:"steps"`
}

// A step is one Receive: what the game did before it, its input, and the outcome.
type step struct {
	Now     float64          `json:"now"` // in milliseconds
	Level   *bool            `json:"level,omitempty"`
	Forget  bool             `json:"forget,omitempty"`
	Place   []placing        `json:"place,omitempty"`
	Resume  bool             `json:"resume,omitempty"`
	Predict []replication.ID `json:"predict,omitempty"`
	wiretap.Input

	Events []any          `json:"events"`
	Heard  []any          `json:"heard"`
	World  map[string]any `json:"world"`
	Copies []any          `json:"copies"`
	Pawn   replication.ID `json:"pawn"`
	Frame  uint64         `json:"frame"`
	Smooth map[string]any `json:"smooth"`

	DrawnTime float64 `json:"drawnTime"`
	RoundTrip float64 `json:"roundTrip"`
}

// A placing is the client's placing of a door, as the server has it or with a flaw.
type placing struct {
	Door int    `json:"door"`
	Flaw string `json:"flaw"`
}

func (s *step) observe(client *replication.Client, copies []replication.AnyReplica) {
	s.Pawn = client.Pawn().ID()
	for _, r := range copies {
		s.Copies = append(s.Copies, []any{r.ID(), r.Present(), r.Stale(), plain(reflect.ValueOf(r.State()))})
	}
	s.Events, s.World, s.Frame = []any{}, map[string]any{}, client.Frame()
	for event := range client.Events() {
		detail := any(nil)
		switch event.Kind {
		case replication.EventLeave:
			detail = event.Reason.String()
		case replication.EventCall:
			detail = []any{event.Call, plain(reflect.ValueOf(event.Args))}
		}
		s.Events = append(s.Events, []any{event.Kind.String(), event.Replica.ID(), detail})
	}
	for r := range client.Replicas() {
		s.World[fmt.Sprint(uint64(r.ID()))] = []any{
			r.Class(), r.Parent().ID(), r.Owned(), r.Role() == replication.Autonomous, r.Stale(), plain(reflect.ValueOf(r.State())),
		}
	}
}

// plain returns a value in a form that JSON holds exactly. It goes by the Go type
// alone, so that it shares no mistake with a layout.
func plain(v reflect.Value) any {
	switch value := v.Interface().(type) {
	case time.Time:
		return map[string]any{"$date": value.UnixMilli()}
	case []byte:
		return map[string]any{"$bytes": append([]byte{}, value...)}
	case Diary:
		return string(value.text)
	case replication.Ref[Beast]:
		return value.ID()
	}
	switch kind := v.Kind(); {
	case v.CanInt() && (v.Int() >= 1<<53 || v.Int() <= -1<<53), v.CanUint() && v.Uint() >= 1<<53:
		return fmt.Sprint(v.Interface())
	case v.CanFloat():
		return v.Float()
	case kind == reflect.Pointer && !v.IsNil():
		return plain(v.Elem())
	case kind == reflect.Slice, kind == reflect.Array:
		items := []any{}
		for _, item := range v.Seq2() {
			items = append(items, plain(item))
		}
		return items
	case kind == reflect.Map:
		return plainEntries(v)
	case kind == reflect.Struct && v.MethodByName("All").IsValid():
		return plainEntries(v.MethodByName("All").Call(nil)[0])
	case kind == reflect.Struct:
		fields := map[string]any{}
		for field, value := range v.Fields() {
			fields[field.Name] = plain(value)
		}
		return fields
	}
	return v.Interface()
}

func plainEntries(v reflect.Value) any {
	entries := []any{}
	for key, value := range v.Seq2() {
		entries = append(entries, []any{plain(key), plain(value)})
	}
	slices.SortFunc(entries, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return map[string]any{"$map": entries}
}
