package replica

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/dynamic"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/internal/schema"
)

// bridged leads from a replay's class or call to the game's. Without a bridge, what the
// replay has of it is left out if the game has said so, and is otherwise an error.
type bridged struct {
	*dynamic.Bridge
	number  int
	mayDrop bool
	err     error
}

// orDropped returns an error for something that has no place, unless it may be dropped.
func (b bridged) orDropped(err error) error {
	if b.mayDrop {
		return nil
	}
	return err
}

// A place is a class or a call of the game's, which a recorded one may lead to.
type place struct {
	number   int
	layout   *layout.Layout
	defaults reflect.Value
}

func matchClasses(recorded []replayfile.Type, c *schema.Catalog) []bridged {
	return matchTypes("class", recorded, c.Changes(), func(name string, t *replayfile.Type) (place, bool) {
		i := slices.IndexFunc(c.Classes, func(def *schema.Class) bool { return def.Name == name && def.Subobject == t.Subobject })
		if i < 0 {
			return place{}, false
		}
		return place{i, c.Classes[i].Layout, c.Classes[i].Defaults}, true
	})
}

func matchCalls(recorded []replayfile.Type, c *schema.Catalog) []bridged {
	return matchTypes("call", recorded, c.Changes(), func(name string, _ *replayfile.Type) (place, bool) {
		i := slices.IndexFunc(c.Calls, func(def *schema.Call) bool { return def.Name == name && !def.Command })
		if i < 0 {
			return place{}, false
		}
		return place{i, c.Calls[i].Layout, newState(c.Calls[i].Layout)}, true
	})
}

func matchTypes(kind string, recorded []replayfile.Type, changes *exact.Changes, find func(string, *replayfile.Type) (place, bool)) []bridged {
	names := map[string]bool{}
	for _, t := range recorded {
		names[t.Name] = true
	}
	all := make([]bridged, len(recorded))
	for i := range recorded {
		t, b := &recorded[i], &all[i]
		name := changes.Follow("", t.Name, func(other string) bool { return names[other] })
		b.mayDrop = changes.Drops[t.Name] || changes.Drops[name]
		to, ok := find(name, t)
		if !ok {
			b.err = b.orDropped(fmt.Errorf("%s %.200q would be dropped; say what became of it with Schema.Rename or Schema.Drop", kind, t.Name))
			continue
		}
		b.err = changes.CheckState(name, to.layout.Type)
		if b.err == nil {
			b.Bridge, b.number = dynamic.NewBridge(t.Shape, to.layout, layout.PtrOf(to.defaults), name, changes), to.number
		}
	}
	return all
}
