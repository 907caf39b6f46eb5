package main

import (
	"maps"
	"slices"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A level is a part of the map that a client loads while its hero is near.
// The server and the clients have the same data.
type level struct {
	name   string
	centre spatial.Vec3
	chests map[string]spatial.Vec3
}

const streamingDistance = 70

var levels = []level{
	{"meadow", spatial.Vec3{}, map[string]spatial.Vec3{"oak": {X: 10}, "well": {X: 20, Y: 10}}},
	{"cave", spatial.Vec3{X: 100}, map[string]spatial.Vec3{"mouth": {X: 65}, "hoard": {X: 100}}},
}

// lair is where a troll guards the cave.
var lair = spatial.Vec3{X: 75}

// placements yields the level's chests in order of name.
func (l level) placements(yield func(replication.Placement, chest) bool) {
	for _, name := range slices.Sorted(maps.Keys(l.chests)) {
		if !yield(replication.Placement{Name: l.name + "/" + name, Level: l.name}, chest{Pos: l.chests[name]}) {
			return
		}
	}
}
