package layout_test

import (
	"math/big"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
)

// tagged returns a struct type whose only field, F, has a whole struct tag.
func tagged(tag string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[int](), Tag: reflect.StructTag(tag)}})
}

func TestANearMissOfTheTagIsRefused(t *testing.T) {
	for fix, tags := range map[string][]string{
		`write rep:"to=owner"`: {
			`repl:"to=owner"`, `Rep:"to=owner"`, `net:"to=owner"`, `req:"to=owner"`, `json:"to=owner"`,
			`json:"f",rep:"to=owner"`, `rep:"max=3" repl:"to=owner"`,
		},
		`would be ignored; write rep:"`: {
			`REP:"anything"`, `repl:"-"`, `rpe:"once"`, `rp:"max=3"`, `reo:"position"`, `repp:"to=onwer"`, `replicate:"owner"`,
			`repgraph:"name"`, `sync:"position,step=0.1"`, `sync:"angle,bits=8"`, `sync:"once,skip=replay"`,
		},
		"malformed": {
			`rep: "once"`, `rep :"once"`, `rep:to=owner`, `rep:once`, `rep="once"`, `rep"once"`, `rep:'once'`, `rep:"once`, `rep:“once”`,
			`to=owner`, `"once"`, `rep:"max=3",once`, `rep:"max=3" to=owner`, `json:f rep:"once"`, "json:\"f\"\trep:\"once\"",
			`Rep: "-"`, `repl:once`, `rep:"on\ce"`, `rep:"max=3" rep:once`,
		},
		"two rep keys": {`rep:"max=3" rep:"to=owner"`, `rep:"" json:"f" rep:"-"`},
	} {
		for _, tag := range tags {
			t.Run(tag, func(t *testing.T) {
				_, err := layout.Compile(tagged(tag))
				layouttest.WantError(t, err, "field F: ", fix)
			})
		}
	}
}

func TestTagsOfOtherLibrariesPass(t *testing.T) {
	for _, tag := range []string{
		`json:"position,omitempty" yaml:"name" db:"owner" redis:"once"`, `json:"-"`, `json:"once"`, `req:"-"`, `req:"name"`, `ref:"owner"`,
		`validate:"min=1,max=5"`, `form:"name,max=3"`, `sep:","`, `doc:"the rep: it goes to=owner alone"`, `repl:"history"`,
		`gorm:"column:rep;type:int"`, `binding:required`, `@Ident "=" @@`, `json:"rep" rep:"max=3"`, `repl:"name" rep:""`,
		`protobuf:"varint,1,rep,name=f"`, `report:"name"`, ` rep:"once" `,
	} {
		if _, err := layout.Compile(tagged(tag)); err != nil {
			t.Errorf("%s: %v", tag, err)
		}
	}
}

type (
	// halfBinary could be saved, but not loaded.
	halfBinary struct {
		Kind  int
		cents int
	}
	copyBinary   struct{ N int }
	taggedBinary struct {
		Pin int `rep:"to=owner"`
	}
	skippingBinary struct {
		Pin int `rep:"-"`
	}
	deepBinary struct{ Safes []struct{ taggedFields } }
	// taggedFields has a condition and no codec.
	taggedFields struct {
		Pin int `rep:"to=owner"`
	}
	// openBinary has half a codec, and no need of one.
	openBinary struct{ N int }
	brain      struct{ goal int }
)

func (h halfBinary) MarshalBinary() ([]byte, error)   { return []byte{byte(h.cents)}, nil }
func (openBinary) MarshalBinary() ([]byte, error)     { return nil, nil }
func (copyBinary) MarshalBinary() ([]byte, error)     { return nil, nil }
func (copyBinary) UnmarshalBinary([]byte) error       { return nil }
func (taggedBinary) MarshalBinary() ([]byte, error)   { return nil, nil }
func (*taggedBinary) UnmarshalBinary([]byte) error    { return nil }
func (skippingBinary) MarshalBinary() ([]byte, error) { return nil, nil }
func (*skippingBinary) UnmarshalBinary([]byte) error  { return nil }
func (deepBinary) MarshalBinary() ([]byte, error)     { return nil, nil }
func (*deepBinary) UnmarshalBinary([]byte) error      { return nil }

func TestStateThatWouldSilentlyNotReplicateIsRefused(t *testing.T) {
	type lent struct{ *item }
	type taggedBrain struct {
		brain `rep:"to=owner"`
		N     int
	}
	type secretHeight struct {
		X, Y float32
		Z    float32 `rep:"to=owner"`
	}
	type misspeltInside struct {
		Pin int `repl:"to=owner"`
	}
	for _, c := range []struct {
		typ        reflect.Type
		field, fix string
	}{
		{holding[*big.Int](""), "F", "has no replicated field"},
		{holding[atomic.Int64](""), "F", "has no replicated field"},
		{holding[[]atomic.Bool](""), "F", "has no replicated field"},
		{holding[sync.Map](""), "F", "has no replicated field"},
		{reflect.TypeOf(lent{item: nil}), "item", "Kind would not replicate"},
		{holding[[]lent](""), "F.item", "embed it by value"},
		{reflect.TypeOf(taggedBrain{brain: brain{goal: 1}}), "brain", "has no replicated field"},
		{reflect.TypeFor[brain](), "goal", "capitalize its name"},
		{reflect.TypeFor[struct{ brain }](), "goal", "capitalize its name"},
		{reflect.TypeFor[time.Time](), "wall", "a field of another struct"},
		{reflect.TypeFor[layouttest.Ref](), "id", "a field of another struct"},
		{reflect.TypeFor[sealed](), "rgb", "only a field's codec is used"},
		{holding[halfBinary](""), "F", "its field cents travels only if"},
		{holding[copyBinary](""), "F", "pointer receiver"},
		{holding[taggedBinary](""), "F.Pin", "remove the tag or the codec"},
		{holding[secretHeight]("position"), "F.Z", "tag the outer field"},
		{holding[[]secretHeight]("vector,step=1"), "F.Z", "tag the outer field"},
		{holding[map[int]misspeltInside](""), "F.Pin", `write rep:"to=owner"`},
		{holding[deepBinary](""), "F.Safes.taggedFields.Pin", "remove the tag or the codec"},
		{holding[int]("to=owner,skip=owner"), "F", "or write to=never"},
		{holding[int]("once,skip=initial"), "F", "or write to=never"},
		{holding[int]("to=autonomous,to=others"), "F", "or write to=never"},
		{holding[int]("to=simulated,to=autonomous"), "F", "to=a|b"},
		{holding[skippingBinary](""), "F.Pin", "remove the tag or the codec"},
		{holding[int]("skip=simulated|autonomous"), "F", "or write to=never"},
		{holding[taggedFields]("to=others"), "F.Pin", "the structs around it"},
		{holding[uint32]("handled,once"), "F", "keep reaching the owner"},
		{holding[uint32]("handled,to=others"), "F", "keep reaching the owner"},
	} {
		_, err := layout.Compile(c.typ)
		layouttest.WantError(t, err, "field "+c.field+": ", c.fix)
	}
}

func TestStateThatStaysBehindOnPurposePasses(t *testing.T) {
	type marker struct {
		brain `rep:"-"`
		_     int
	}
	type thinker struct {
		*brain
		item
		target layouttest.Ref
	}
	type tinted struct {
		layouttest.Colour
		cache int
	}
	for _, typ := range []reflect.Type{
		reflect.TypeFor[struct{}](), reflect.TypeOf(marker{brain: brain{}}), reflect.TypeOf(thinker{brain: nil, item: item{}, target: layouttest.Ref{}}),
		reflect.TypeOf(tinted{cache: 1}), holding[openBinary](""), holding[taggedFields]("to=never"), holding[*time.Time](""),
		holding[int]("to=owner,to=replay"), holding[int]("to=simulated,to=owner"), holding[uint32]("handled,to=autonomous"),
	} {
		if _, err := layout.Compile(typ); err != nil {
			t.Errorf("%v: %v", typ, err)
		}
	}
}

// An item is unexported, which matters where it is embedded.
type item struct{ Kind, Count uint16 }

func TestOnlyAKeyedItselfIsTakenForAList(t *testing.T) {
	type keyed = layout.Keyed[int32, bool]
	type Embeds struct {
		layout.Keyed[int32, bool]
		Count int
	}
	type lists struct {
		Own     keyed
		Pointer *keyed
		Embeds  Embeds
	}
	var kinds []layout.Kind
	for _, f := range layouttest.Compile[lists](t).Fields {
		kinds = append(kinds, f.Kind)
	}
	layouttest.Want(t, "kinds", kinds, []layout.Kind{layout.KindList, layout.KindOptional, layout.KindList, layout.KindInt})
}

func TestAnUnexportedIDStaysBehind(t *testing.T) {
	type grudge struct{ target layout.ID }
	type monster struct {
		grudge
		Health uint8
	}
	l := layouttest.Compile[monster](t)
	if len(l.Fields) != 1 || l.HasRefs() {
		t.Errorf("%+v has %d replicated fields, want only Health", monster{grudge: grudge{target: 1}}, len(l.Fields))
	}
}

// A sealed has a codec, and no exported field.
type sealed struct{ rgb byte }

func (s sealed) AppendReplica(b []byte) []byte { return append(b, s.rgb) }

func (*sealed) ReadReplica([]byte) error { return nil }
