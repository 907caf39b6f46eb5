package layout_test

import (
	"encoding/json"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
)

type tree struct{ Kids []tree }

type writeOnly struct{ N int }

func (writeOnly) AppendReplica(b []byte) []byte { return b }

type forgetful struct{ N int }

func (forgetful) AppendReplica(b []byte) []byte { return b }
func (forgetful) ReadReplica([]byte) error      { return nil }

type misdeclared struct{ N int }

func (misdeclared) AppendReplica() []byte { return nil }

// holding returns a struct type whose only field, F, has type T and a rep tag.
func holding[T any](tag string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(`rep:"` + tag + `"`)}})
}

func TestSchemaMistakeNamesTheFieldAndTheFix(t *testing.T) {
	type secretive struct {
		Key int `rep:"to=owner"`
	}
	type unexported struct {
		n int `rep:"once"`
	}
	type stamped struct {
		time.Time
		N int
	}
	type twoPositions struct {
		A, B layouttest.Vec3 `rep:"position"`
	}
	type twoHandled struct {
		A, B uint32 `rep:"handled"`
	}
	malformed := reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[int](), Tag: `rep:to=owner`}})
	for _, c := range []struct {
		typ        reflect.Type
		field, fix string
	}{
		{holding[chan int](""), "F", `skip it with rep:"-"`},
		{holding[[]any](""), "F", "a pointer for each case"},
		{holding[tree](""), "F.Kids.Kids", "contains itself"},
		{holding[layouttest.Vec3]("posiiton"), "F", `did you mean "position"?`},
		{holding[int]("owner"), "F", `did you mean "to=owner"?`},
		{holding[int]("to=onwer"), "F", `did you mean "owner"?`},
		{holding[int]("to=owner|never"), "F", "use it alone"},
		{holding[int]("max"), "F", "needs a value"},
		{holding[int]("once=1"), "F", "takes no value"},
		{holding[int]("max=1,max=2"), "F", "remove one"},
		{holding[int]("step=0.1"), "F", "it is for a float"},
		{holding[uint8]("max=300"), "F", "fits uint8"},
		{holding[int8]("min=5,max=-5"), "F", "make min= less"},
		{holding[float32]("step=0"), "F", "use a number from"},
		{holding[float32]("step=1e-9,max=1e9"), "F", "larger step="},
		{holding[float32]("angle,bits=40"), "F", "from 1 to 32"},
		{holding[layouttest.Vec3]("vector"), "F", "needs a step"},
		{holding[layouttest.Vec3]("quat"), "F", "4 floats"},
		{holding[[]layouttest.Vec3]("position"), "F", "use vector"},
		{holding[string]("count=3"), "F", "is max="},
		{holding[int32]("handled"), "F", "unsigned integer"},
		{holding[[]secretive](""), "F.Key", "move the condition"},
		{holding[map[float64]int](""), "F", "use an integer, a string or a Ref"},
		{holding[[]struct{}](""), "F", "as an integer"},
		{holding[big.Int](""), "F", "has no replicated field"},
		{holding[writeOnly](""), "F", "no ReadReplica; add it"},
		{holding[forgetful](""), "F", "pointer receiver"},
		{holding[misdeclared](""), "F", "make it AppendReplica(b []byte) []byte"},
		{holding[stamped](""), "F", "give that field a name"},
		{reflect.TypeOf(unexported{n: 1}), "n", "capitalize"},
		{reflect.TypeFor[twoPositions](), "B", "tag this one vector"},
		{reflect.TypeFor[twoHandled](), "B", "keep one"},
		{malformed, "F", "with quotes"},
	} {
		_, err := layout.Compile(c.typ)
		layouttest.WantError(t, err, "field "+c.field+": ", c.fix)
	}
	_, err := layout.Compile(reflect.TypeFor[int]())
	layouttest.WantError(t, err, "not a struct")
}

func TestNestedFieldsInheritConditions(t *testing.T) {
	type class struct {
		All    int
		Others int `rep:"to=others"`
		Never  int `rep:"to=never"`
		Inner  struct {
			Plain int
			First int `rep:"once,skip=replay"`
		} `rep:"to=owner|replay"`
		Command uint16   `rep:"handled"`
		Local   chan int `rep:"-"`
	}
	l := layouttest.Compile[class](t)
	for traits, fields := range map[layout.Traits][]int{
		0:                              {0, 1},
		layout.Owner:                   {0, 3, 5},
		layout.Owner | layout.Initial:  {0, 3, 4, 5},
		layout.Replay | layout.Initial: {0, 1, 3},
	} {
		layouttest.Want(t, traits.String(), slices.Collect(l.Visible(traits).All()), fields)
	}
	if &l.Visible(0)[0] != &l.Visible(layout.Simulated)[0] {
		t.Error("equal masks are not shared")
	}
	var v class
	l.SetHandled(layout.PtrTo(&v), 1<<16+7)
	layouttest.Want(t, "handled", v, class{Command: 7})
}

func TestConditionHasOneSpelling(t *testing.T) {
	for text, canonical := range map[string]string{
		"":                            "",
		"to=everyone":                 "",
		"to=others":                   "skip=owner",
		"skip=replay, to=owner":       "to=owner,skip=replay",
		"to=replay|owner,once":        "to=initial,to=owner|replay",
		"to=owner|replay,skip=replay": "to=owner,skip=replay",
		"to=owner,skip=owner":         "to=never",
	} {
		c, err := layout.ParseCondition(text)
		again, _ := layout.ParseCondition(c.String())
		if err != nil || c.String() != canonical || again != c {
			t.Errorf("%q gave %q (error: %v), want %q", text, c, err, canonical)
		}
	}
	_, err := layout.ParseCondition("max=3")
	layouttest.WantError(t, err, "not a condition")
}

func TestLookupFindsFieldsByNameOrPrefix(t *testing.T) {
	l := layouttest.Compile[layouttest.Everything](t)
	for name, fields := range map[string]string{
		"Secret": "Secret.Level Secret.Title", "Stats.Level": "Stats.Level", "Level": "Stats.Level", "Pos": "Pos",
	} {
		indexes, _ := l.Lookup(name)
		var names []string
		for _, i := range indexes {
			names = append(names, l.Fields[i].Name)
		}
		layouttest.Want(t, name, strings.Join(names, " "), fields)
	}
	_, err := l.Lookup("Sped")
	layouttest.WantError(t, err, `did you mean "Speed"?`)
	_, err = l.Lookup("Pos.X")
	layouttest.WantError(t, err, `use "Pos"`)
}

func TestDescriptionIsStableJSONWithoutGoTypeNames(t *testing.T) {
	text, _ := json.Marshal(layouttest.Compile[layouttest.Walker](t).Describe())
	layouttest.Want(t, "description", string(text), `{"fields":[`+
		`{"name":"Pos","type":{"kind":"position","step":0.01,"float":64,"length":3,"axes":["X","Y","Z"]}},`+
		`{"name":"Yaw","type":{"kind":"angle","bits":8,"float":32}},`+
		`{"name":"Health","type":{"kind":"int","bits":16,"min":"0","max":"65535"}}]}`)

	var back layout.Description
	text, _ = json.Marshal(layouttest.Compile[layouttest.Everything](t).Describe())
	layouttest.Want(t, "error", json.Unmarshal(text, &back), nil)
	layouttest.Want(t, "after JSON", back, layouttest.Compile[layouttest.Everything](t).Describe())
}
