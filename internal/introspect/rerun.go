package introspect

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
)

// A PolicyFile is the name and the text of one. The default policy has no text.
type PolicyFile struct {
	Name string
	Text []byte
}

// A RerunConfig says how to play a captured match again.
type RerunConfig struct {
	// Policy is for the whole match. Nil means the match's own, with its reloads.
	Policy *PolicyFile
	// Settings go on top of what the policy gives each class.
	Settings map[string][]graph.Setting
	// Tags has options that replace those of the same names, such as "max=100", in the tags of fields.
	Tags    map[FieldOf][]string
	Workers int
	// OnChange, if set, is told of each actor and subobject that is new or has changed in a frame, with the
	// actor that it is or is part of.
	OnChange func(graph.Actor, *schema.Class, layout.Ptr)
}

// A FieldOf is a field of a class, by its index in the layout.
type FieldOf struct {
	Class string
	Field int
}

// A Match is what a capture says of itself, as far as it has been played.
type Match struct {
	// Warnings are the likely mistakes in the policy that it is played under.
	Warnings []string
	// Policy is the first that it had, and Reloads counts the others.
	Policy  PolicyFile
	Reloads int
	// Nodes are those that the game had added beside its policy's.
	Nodes []string
	// Players is how many were there when the capture began.
	Players int
	// Clustered says that gateways served its players, so that it has no figures of its own.
	Clustered bool
	// Bytes and Enters are what the live server sent in the last frame.
	Bytes, Enters uint64
}

// A Guess says how often a predicate was asked what the capture has no answer to.
type Guess struct {
	Predicate      string
	Asked, Guessed int
	// Unknown says that the match never asked it anything.
	Unknown bool
}
