package sim

import (
	"reflect"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication"
)

// A build is one client's release of the game, which may not be the server's.
type build struct {
	schema *replication.Schema
	// renamed has the fields that go by another name there. So the client lacks the
	// server's field, and has one that the server lacks.
	renamed map[fieldName]bool
}

type fieldName struct{ class, field string }

const renamedPrefix = "Former"

// retags has other tags that a field may have, by its name. Each holds all that the server's does.
func retags() map[string][]string {
	return map[string][]string{
		"Pos":      {"position,step=0.125", "position,step=0.0625"},
		"Pitch":    {"angle,bits=9,degrees"},
		"Velocity": {"vector,step=0.125", "vector,step=0.0625,min=-1e6,max=1e6"},
		"Recoil":   {"vector,step=0.125"},
		"Fuel":     {"", "step=0.25"},
		"Health":   {"", "to=owner"},
		"Mood":     {"", "once"},
		"Ammo":     {"", "to=never"},
		"Cheat":    {""},
		"Birth":    {"", "to=group"},
		"Label":    {"name", "max=200"},
		"Mesh":     {""},
		"Decals":   {""},
		"Sound":    {""},
		"Stats":    {"atomic"},
		"Seal":     {""},
		"Slots":    {"count=50000"},
		"Keys":     {"count=50000"},
		"Mods":     {"count=50000"},
	}
}

// mayLack reports whether the oracle can do without a field on the client.
func (r *run) mayLack(owner, field string) bool {
	isClass := slices.ContainsFunc(r.classes, func(c *class) bool { return c.name == owner })
	mayBePlaced := r.has(Placed) && (owner == r.gears.name || owner == r.crates.name)
	startsFromZero := owner != r.doors.name && !mayBePlaced
	return isClass && startsFromZero &&
		slices.Contains(strings.Fields(`Health Mana Mood Pitch Velocity Tag Birth Ammo Ping Pockets Recoil Armour Serial
			Label Mesh Blob Dials Stats Seal Prize Slots Loot Items Points Reading Wear Bolts Mods`), field)
}

// newBuild mostly returns one whose schema is changed at random.
func (r *run) newBuild() build {
	if !r.has(Builds) || r.chance(0.2) {
		return build{schema: r.schema}
	}
	b, tags, share := build{renamed: map[fieldName]bool{}}, retags(), pick(r.dice, 0.05, 0.3, 0.7)
	revision := schema.Revision{Added: []string{"Archer", "Lantern", "Zebra"}[:r.IntN(4)]}
	revision.Retag = func(owner string, f reflect.StructField) reflect.StructField {
		if others := tags[f.Name]; others != nil && r.chance(share) {
			r.reach("field retagged")
			f.Tag = reflect.StructTag(`rep:"` + pick(r.dice, others...) + `"`)
		}
		if r.mayLack(owner, f.Name) && r.chance(share/2) {
			r.reach("field renamed")
			b.renamed[fieldName{owner, f.Name}] = true
			f.Name = renamedPrefix + f.Name
		}
		return f
	}
	revision.Defaults = func(class string, state reflect.Value) reflect.Value {
		if class == r.doors.name && r.flip() {
			state.Set(reflect.ValueOf(door{Health: 9, Keys: []uint16{1}}))
		}
		return state
	}
	var err error
	b.schema, err = r.schema.Revised(introspect.Key{}, revision)
	r.must(err)
	return b
}

// lacks reports whether one of the server's fields never reaches the client's game.
func (b build) lacks(c *class, field int) bool {
	return b.renamed[fieldName{c.name, c.fields[field].name}]
}

// plainState is [plain] for a replica's state, with the build's names.
func (b build) plainState(r replication.AnyReplica) any {
	state := plain(reflect.ValueOf(r.State()))
	fields, _ := state.(map[string]any)
	for name := range b.renamed {
		if name.class == r.Class() {
			fields[renamedPrefix+name.field] = fields[name.field]
			delete(fields, name.field)
		}
	}
	return state
}
