package saving

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Capture fills a draft from a world. It only reads the world.
type Capture struct {
	savefile.Draft
	Actors, Subobjects int
	// Err is the first failure of one of the game's codecs.
	Err error
	// NameOf, if set, takes the place of what [Capture.Name] was given.
	NameOf func(graph.Conn) string

	host       Host
	identities []identity // by the index of a connection, as they were at the start
	// dying has those that were destroyed by then. The graph may keep one for that frame, but no save has it.
	dying map[layout.ID]bool

	// These are room for one object.
	record     savefile.Object
	facts      savefile.Facts
	graphFacts facts.Actor
	noFacts    []byte // their encoding, when all are zero
}

type identity struct {
	generation uint32
	name       string
}

// NewCapture starts a draft whose header lacks only its types.
func NewCapture(host Host, header savefile.Header) *Capture {
	c := &Capture{host: host, dying: map[layout.ID]bool{}}
	for _, o := range host.World.Dying() {
		c.dying[o.ID()] = !o.IsHandedOver() // whose ID may be a living actor's
	}
	c.Header, c.noFacts = header, c.facts.Append(nil)
	for number, class := range host.World.Classes() {
		def := class.Def()
		c.Classes = append(c.Classes, savefile.Class{Name: def.Name, Subobject: def.Subobject, Type: &host.Codecs[number].Type})
	}
	return c
}

// Name gives a connection's identity, for the facts that are about it.
func (c *Capture) Name(conn graph.Conn, name string) {
	for int(conn.Index) >= len(c.identities) {
		c.identities = append(c.identities, identity{})
	}
	c.identities[conn.Index] = identity{conn.Generation, name}
}

// Identity implements [facts.Names].
func (c *Capture) Identity(conn facts.Handle) string {
	if c.NameOf != nil {
		return c.NameOf(graph.Conn(conn))
	}
	if int(conn.Index) < len(c.identities) && c.identities[conn.Index].generation == conn.Generation {
		return c.identities[conn.Index].name
	}
	return ""
}

// identitiesOf returns, in order, those that some connections have.
func (c *Capture) identitiesOf(conns []store.Handle) (names []string) {
	for _, conn := range conns {
		if name := c.Identity(facts.Handle(conn)); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ID implements [facts.Names].
func (c *Capture) ID(actor facts.Handle) uint64 {
	if o := c.host.World.Actor(store.Handle(actor)); o != nil {
		return uint64(o.ID())
	}
	return 0
}

func (c *Capture) isDying(id uint64) bool { return c.dying[layout.ID(id)] }

// TakeGroupsAndData takes what only a whole world has.
func (c *Capture) TakeGroupsAndData() {
	c.World.Groups = slices.Collect(c.host.Graph.Groups())
	for _, datum := range c.host.Data {
		value, err := datum.Codec.Append(nil, layout.PtrOf(datum.Value.Addr()))
		if err != nil {
			c.Err = cmp.Or(c.Err, fmt.Errorf("data %q: %w", datum.Name, err))
		}
		c.Data = append(c.Data, savefile.Datum{Name: datum.Name, Type: &datum.Codec.Type, Value: value})
	}
}

// TakeTombstone takes what is left of a placed actor.
func (c *Capture) TakeTombstone(t store.Tombstone) {
	saved := savefile.Tombstone{Level: t.Level, Name: t.Name, Class: t.Class, ID: uint64(t.ID), Home: t.Home, Reach: t.Reach}
	c.World.Tombstones = append(c.World.Tombstones, saved)
}

// TakeActor takes a living actor and its subobjects.
func (c *Capture) TakeActor(o *store.Object) {
	c.Actors++
	c.graphFacts = facts.Actor{}
	a := graph.Actor(o.Handle())
	inGraph := facts.In(c.host.Graph).ReadLastingFacts(facts.Handle(a), &c.graphFacts, c)
	if !inGraph && o.IsBare() && o.Key() == nil {
		c.record.Facts = c.record.Facts[:0]
		c.add(o, layout.Ptr{})
		return
	}
	if c.isDying(c.graphFacts.OwnerActor) {
		c.graphFacts.OwnerActor = 0
	}
	if c.graphFacts.DependsOn = slices.DeleteFunc(c.graphFacts.DependsOn, c.isDying); len(c.graphFacts.DependsOn) == 0 {
		c.graphFacts.DependsOn = nil
	}
	isPlaced := o.HoldsSite()
	if isPlaced && c.graphFacts.TornOff { // it gives up its name as this frame ends
		tombstone := o.Site().Tombstone()
		tombstone.Reach, isPlaced = c.host.Graph.ActorReach(a), false
		c.TakeTombstone(tombstone)
	}
	audience := o.Audience()
	c.facts = savefile.Facts{SharedWith: audience.Group, Autonomous: audience.Autonomous}
	if inGraph && !c.graphFacts.IsZero() {
		c.facts.Graph = &c.graphFacts
	}
	if carrier := o.Carrier(); carrier != nil {
		c.facts.Ride = savefile.NewRide(carrier.ID(), carrier.WorldTransform())
	}
	for _, key := range o.PlacedNames() {
		c.facts.PlacedNames = append(c.facts.PlacedNames, uint64(key))
	}
	c.takeTree(o, isPlaced)
}

// takeTree takes an object, some of whose facts are filled in, and all within it.
func (c *Capture) takeTree(o *store.Object, actorIsPlaced bool) {
	if key := store.SaveKey(o.Key()); key != (store.SavedKey{}) {
		c.facts.Key = new(savefile.Key(key))
	}
	if o.HasOwnConditions() {
		c.facts.Fields = c.fieldRules(o)
	}
	var placedState layout.Ptr
	if at, state := o.Placement(); actorIsPlaced && !state.IsNil() {
		c.facts.Placed, placedState = new(savefile.Placement(at)), state
	}
	c.record.Facts = c.facts.Append(c.record.Facts[:0])
	if bytes.Equal(c.record.Facts, c.noFacts) {
		c.record.Facts = c.record.Facts[:0]
	}
	c.add(o, placedState)

	for child := range o.Children() {
		c.Subobjects++
		c.facts = savefile.Facts{Parent: uint64(o.ID()), ShownTo: c.identitiesOf(child.ChosenForWhole())}
		if condition := child.OwnCondition(); condition != (layout.Condition{}) {
			c.facts.Condition = condition.String()
		}
		c.takeTree(child, actorIsPlaced)
	}
}

func (c *Capture) fieldRules(o *store.Object) (rules []savefile.FieldRule) {
	fields := o.Class().Def().Layout.Fields
	for i := range fields {
		condition, on := o.FieldCondition(i)
		rule := savefile.FieldRule{Field: fields[i].Name, ShownTo: c.identitiesOf(o.ChosenForField(i)), Off: !on}
		if condition != fields[i].Condition {
			rule.Condition = new(condition.String())
		}
		if rule.Off || rule.Condition != nil || rule.ShownTo != nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// add finishes a record whose facts are encoded. The placed state may be nil.
func (c *Capture) add(o *store.Object, placedState layout.Ptr) {
	r := &c.record
	r.ID, r.Class = o.ID(), o.Class().Number()
	r.State, r.PlacedState = c.encode(r.State[:0], o, o.State()), r.PlacedState[:0]
	if !placedState.IsNil() {
		r.PlacedState = c.encode(r.PlacedState, o, placedState)
		if bytes.Equal(r.PlacedState, r.State) {
			r.PlacedState = r.PlacedState[:0]
		}
	}
	c.Add(r)
}

func (c *Capture) encode(b []byte, o *store.Object, state layout.Ptr) []byte {
	b, err := c.host.Codecs[o.Class().Number()].Append(b, state)
	if err != nil && c.Err == nil {
		c.Err = fault.In(o.Class().Def().Name, o.ID(), err)
	}
	return b
}
