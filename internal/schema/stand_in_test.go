package schema_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/property"
	"github.com/repgraph/repgraph/internal/schema"
)

type (
	level  uint8
	hidden struct{ Depth int }
	padded struct {
		On bool
		_  [200]byte
	}
)

// oddities has what a description could easily lose.
type oddities struct {
	hidden
	Pos     struct{ x, y float32 }       `rep:"position,step=0.3"`
	Spin    struct{ W, X, Y, Z float64 } `rep:"quat,bits=12,facing"`
	Yaw     float32                      `rep:"angle,bits=32,skip=owner"`
	Handled uint64                       `rep:"handled"`
	Once    int32                        `rep:"once,to=owner|group,min=0,max=5"`
	Never   uint8                        `rep:"to=never"`
	Fixed   uint64                       `rep:"min=0,max=18446744073709551615"`
	Above   int64                        `rep:"min=0"`
	Single  float32                      `rep:"min=-100,max=100.1,smooth"`
	Edge    float64                      `rep:"step=0.3,min=-3.3e14"`
	Levels  []level                      `rep:"count=3"`
	Paths   [][][3]float64               `rep:"vector,step=0.1,min=-9,max=9,count=4,smooth"`
	Heights [9]float32                   `rep:"step=0.5"`
	Slots   [6]string
	Tints   [2]layouttest.Colour
	Wrapped struct {
		Items layouttest.List[layouttest.Item]
	} `rep:"atomic"`
	ByRef   layout.Keyed[layout.ID, *time.Time]
	ByName  layout.Keyed[string, struct{}] `rep:"atomic"`
	ByByte  map[int8]uint16
	Whole   layouttest.Journal `rep:"atomic"`
	Nothing struct{}           `rep:"atomic"`
	None    [0]int
	Größe   uint16
}

type order struct {
	Heavy []padded
	Tint  layouttest.Colour
	Goods layouttest.List[layouttest.Cargo]
}

// newGame returns a schema that has each part of a description.
func newGame(t testing.TB) *schema.Catalog {
	s := &schema.Schema{Name: "game"}
	s.SetBuild(schema.Build{Number: 7, Oldest: 3})
	class := func(def *schema.Class, state any, isDefault bool) *schema.Class {
		var defaults reflect.Value
		if isDefault {
			defaults = reflect.ValueOf(state)
		}
		s.AddClass(def, reflect.TypeOf(state), defaults)
		return def
	}
	walker := class(&schema.Class{Name: "Walker", OpenOnMulticast: true}, layouttest.Walker{}, false)
	bag := class(&schema.Class{Name: "Bag", Subobject: true}, layouttest.FullBag(3), true)
	class(&schema.Class{Name: "Everything"}, layouttest.Everything{}, false)
	class(&schema.Class{Name: "Usual"}, layouttest.RandomEverything(rand.New(rand.NewPCG(1, 2))), true)
	class(&schema.Class{Name: "Oddities"}, oddities{}, false)
	class(&schema.Class{Name: "Dust"}, layouttest.Walker{Pos: layouttest.Vec3{X: 1e-9}}, true)
	class(&schema.Class{Name: "Empty"}, struct{}{}, false)

	buy := &schema.Call{Name: "Buy", Command: true, Reliable: true, Target: bag, Timeout: 3 * time.Second}
	buy.Reply = &schema.Call{Name: "Buy.reply", Reliable: true, Answers: buy}
	s.AddCall(buy, reflect.TypeFor[order](), nil)
	s.AddCall(buy.Reply, reflect.TypeFor[order](), nil)
	s.AddCall(&schema.Call{Name: "Wave", Target: walker}, reflect.TypeFor[layouttest.Cargo](), nil)
	s.AddCall(&schema.Call{Name: "Steer", Command: true, Input: true}, reflect.TypeFor[layouttest.Walker](), nil)
	c, err := s.Catalog()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func standIn(t testing.TB, description []byte, openOnMulticast ...string) *schema.Catalog {
	t.Helper()
	s, err := schema.StandIn(description, openOnMulticast...)
	if err != nil {
		t.Fatal(err)
	}
	c, err := s.Catalog()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAStandInHasTheGamesCatalog(t *testing.T) {
	facts := func(c *schema.Catalog) (facts []string) {
		facts = append(facts, fmt.Sprint(string(c.JSON), c.Hash, c.Name(), c.Build(), c.Inputs))
		for _, def := range c.Classes {
			l := def.Layout
			facts = append(facts, fmt.Sprint(def.Name, def.Subobject, def.OpenOnMulticast, l.Groups, l.Dimensions(), l.HasHandled(), l.HasSymbols(), l.CheckFacing()))
			for _, name := range []string{"Stats", "Level", "Secret.Title", "Depth", "hidden", "Whole.Level", "Größe", "Helth"} {
				facts = append(facts, fmt.Sprint(l.Lookup(name)))
			}
			for _, f := range l.Fields { // the table chooses its fast paths by these
				facts = append(facts, fmt.Sprint(f.Name, f.Condition, f.Kind, f.Form, f.HasRefs, f.Rotation, f.Node.IsShallow(), f.Node.Scalar.IsFineAngle()))
			}
		}
		for _, def := range c.Calls {
			none := new(schema.Call)
			facts = append(facts, fmt.Sprint(def.Name, def.Command, def.Reliable, def.Input, def.Timeout, cmp.Or(def.Reply, none).Name, cmp.Or(def.Answers, none).Name))
			if def.Target != nil {
				facts = append(facts, fmt.Sprint(c.NumberOfClass(def.Target)))
			}
		}
		return facts
	}
	game := newGame(t)
	layouttest.Want(t, "the catalog", facts(standIn(t, game.JSON, game.OpenOnMulticast()...)), facts(game))
}

// A part that is added to descriptions must be added to newGame, and so survive the trip.
func TestTheGameHasEveryPartOfADescription(t *testing.T) {
	text, seen := newGame(t).JSON, map[reflect.Type]bool{}
	var check func(reflect.Type)
	check = func(part reflect.Type) {
		for part.Kind() == reflect.Pointer || part.Kind() == reflect.Slice {
			part = part.Elem()
		}
		if part.Kind() != reflect.Struct || seen[part] {
			return
		}
		seen[part] = true
		for f := range part.Fields() {
			key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if !f.Anonymous && !bytes.Contains(text, []byte(`"`+key+`":`)) {
				t.Errorf("nothing in newGame has %v.%s; add something that does, and have StandIn keep it", part, f.Name)
			}
			check(f.Type)
		}
	}
	check(reflect.TypeFor[schema.Description]())
}

func TestAStandInSendsWhatTheGameWould(t *testing.T) {
	game := newGame(t)
	relay := standIn(t, game.JSON)
	property.Check(t, func(t *rapid.T) {
		r := layouttest.Seeded(t)
		class := r.IntN(len(game.Classes))
		layouttest.Relay(t, r, game.Classes[class], relay.Classes[class])
		for i, call := range game.Calls {
			layouttest.RelayCall(t, r, call, relay.Calls[i])
		}
	})
}

func standInOf[T any](t testing.TB) *layout.Layout {
	l, err := new(layout.StandIns).Layout(layouttest.Compile[T](t).Describe(), false)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// A feed is a stand-in's copy of a game's object.
type feed struct {
	layout  *layout.Layout
	table   *shadow.Table
	row     shadow.Row
	value   layout.Ptr
	mirror  mirror.Mirror
	patches mirror.Patches
}

func newFeed(l *layout.Layout, symbols layout.Symbols) *feed {
	table := shadow.NewTable(l, symbols, nil)
	return &feed{layout: l, table: table, row: table.Add(), value: layout.PtrOf(reflect.New(l.Type))}
}

func (f *feed) apply(m layouttest.Message, names layout.Names) (err error) {
	var p *mirror.Patch
	f.patches.Reset()
	if r := bitio.NewReader(m.Data); m.Open {
		p, err = f.patches.ReadOpen(r, f.layout, names)
	} else {
		p, err = f.patches.ReadUpdate(r, f.layout, names, layout.HeightZ)
	}
	if err != nil {
		return err
	}
	return f.mirror.Apply(p, f.value, layout.Ptr{}, nil)
}

// A counter counts the names that are encoded.
type counter struct{ names int }

func (c *counter) Name(string) (uint32, error) {
	c.names++
	return 0, nil
}

func (*counter) Placed(layout.ID) (uint32, bool) { return 0, false }

type oneName struct{}

func (oneName) Name(uint32) (string, bool) { return "axe", true }

func TestAStandInsCommitLooksOnlyAtTheElementsThatArrived(t *testing.T) {
	type rack struct {
		Tools layouttest.List[layouttest.Cargo]
	}
	game, encoded := layouttest.NewServer(t, rack{}), new(counter)
	relay := newFeed(standInOf[rack](t), encoded)
	for key := range int32(10_000) {
		game.Value.Tools.Keyed.Set(key, layouttest.Cargo{Model: "axe"})
	}
	game.Commit()
	layouttest.Want(t, "the open", relay.apply(game.Open(), oneName{}), nil)
	relay.table.Commit(relay.row, relay.value, 1)
	layouttest.Want(t, "it needs only numbers", relay.table.NeedsOnlyNumbers(relay.row, relay.value, false), true)

	game.Value.Tools.Keyed.Set(77, layouttest.Cargo{Model: "axe", Weight: 1})
	game.Commit()
	layouttest.Want(t, "the update", relay.apply(game.Update(1), oneName{}), nil)
	encoded.names = 0
	relay.table.Commit(relay.row, relay.value, 2)
	layouttest.Want(t, "the elements encoded", encoded.names, 1)
}

func TestAStandInRefusesDeltas(t *testing.T) {
	type book struct{ Log layouttest.Journal }
	game, relay := layouttest.NewServer(t, book{}), newFeed(standInOf[book](t), nil)
	game.Value.Log.Text = []byte("a long first line")
	game.Commit()
	layouttest.Want(t, "the open", relay.apply(game.Open(), nil), nil)
	game.Value.Log.Text = []byte("a long first line!")
	game.Commit()
	layouttest.WantError(t, relay.apply(game.Update(1), nil), "field Log", "lacks the codec")
}

func TestADescriptionMayBeSavedAsEditorsDo(t *testing.T) {
	game, saved := newGame(t), bytes.NewBufferString("\uFEFF")
	layouttest.Want(t, "indenting", json.Indent(saved, game.JSON, "", "\t"), nil)
	layouttest.Want(t, "the description", standIn(t, bytes.ReplaceAll(saved.Bytes(), []byte("\n"), []byte("\r\n"))).JSON, game.JSON)
}

// rehashed gives an edited description its right hash, so that the rest is what is judged.
func rehashed(text []byte) []byte {
	var d schema.Description
	if json.Unmarshal(text, &d) != nil {
		return text
	}
	d.Hash = ""
	text, _ = json.Marshal(d)
	sum := sha256.Sum256(text)
	d.Hash = hex.EncodeToString(sum[:schema.HashSize])
	text, _ = json.Marshal(d)
	return text
}

func TestAWrongDescriptionIsRefusedWithItsCause(t *testing.T) {
	game := string(newGame(t).JSON)
	for _, c := range [][3]string{
		{`"name":"Dust"`, `"name":"Bag"`, "declared twice"},
		{`"name":"Dust"`, `"name":"Zebra"`, `class "Zebra": this repgraph would not describe it so`},
		{`"kind":"bool"`, `"kind":"boat"`, `field Alive: there is no kind "boat"`},
		{`"kind":"bool"`, `"kind":"bool","step":2`, `class "Everything": this repgraph would not`},
		{`"class":"Walker"`, `"class":"Runner"`, `there is no class "Runner"`},
		{`"answers":"Buy"`, `"answers":"Wave"`, `there is no request "Wave"`},
		{`"answers":"Buy",`, ``, `request "Buy": it has no reply`},
		{`"timeout":3000`, `"timeout":-1`, "time-out above zero"},
		{`"input":true`, `"input":true,"reliable":true`, "an input must be"},
		{`"defaults":"`, `"defaults":"////`, "its defaults"},
		{`"calls"`, `"culls"`, `it lacks "hash", "classes" or "calls"`},
	} {
		_, err := schema.StandIn(rehashed([]byte(strings.Replace(game, c[0], c[1], 1))))
		layouttest.WantError(t, err, c[2])
	}
	_, err := schema.StandIn([]byte(strings.Replace(game, `"build":7`, `"build":8`, 1)))
	layouttest.WantError(t, err, "its hash is not that of the rest")
	_, err = schema.StandIn([]byte(game), "Runner")
	layouttest.WantError(t, err, `no class "Runner" to open`)
}

func TestAGreedyDescriptionIsRefusedInBoundedMemory(t *testing.T) {
	nest := func(outer string, depth int, inner string) string {
		return strings.Repeat(`{`+outer+`,"elem":`, depth) + inner + strings.Repeat("}", depth)
	}
	class := func(kind string, defaults []byte) string {
		return `{"name":"A","fields":[{"name":"F","type":` + kind + `}],"defaults":"` + base64.StdEncoding.EncodeToString(defaults) + `"}`
	}
	const flag, huge, slice = `{"kind":"bool"}`, `"kind":"array","length":268435455`, `"kind":"slice","limit":1048576`
	var claims bitio.Writer
	for range 60 {
		claims.Uvarint(1 << 20)
	}
	claimed := append(claims.Data(), make([]byte, 1<<20)...)
	for name, classes := range map[string]string{
		"arrays":            class(nest(huge, 3, flag), nil),
		"arrays of nothing": class(nest(huge, 3, `{"kind":"struct"}`), nil),
		"a hidden array":    class(nest(`"kind":"optional"`, 1, nest(huge, 1, flag)), nil),
		"a long type":       class(nest(slice, 60, `{"kind":"struct","fields":[{"name":"`+strings.Repeat("A", 2<<20)+`","type":`+flag+`}]}`), nil),
		"nested defaults":   class(nest(slice, 60, flag), claimed),
		"empty classes":     strings.Repeat("{},", 1<<20) + "{}",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := schema.StandIn([]byte(`{"hash":"0","calls":[],"classes":[` + classes + `]}`))
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), "would take over") && !strings.Contains(err.Error(), "too large") {
			t.Errorf("%s: got %.200v", name, err)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 2*layout.MaxStandInMemory {
			t.Errorf("%s took %d MiB", name, used>>20)
		}
	}
}

func FuzzStandIn(f *testing.F) {
	var game schema.Description
	if err := json.Unmarshal(newGame(f).JSON, &game); err != nil {
		f.Fatal(err)
	}
	add := func(d schema.Description) {
		text, _ := json.Marshal(d)
		f.Add(text)
	}
	add(schema.Description{Classes: append(game.Classes[:1:1], game.Classes[len(game.Classes)-1]), Calls: game.Calls})
	for _, class := range game.Classes {
		class.Defaults = nil
		for i, fields := 0, class.Fields; i < len(fields); i++ { // short inputs are mutated to more effect
			class.Fields = fields[i : i+1]
			add(schema.Description{Classes: append(game.Classes[:0:0], class), Calls: game.Calls[:0]})
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		text = rehashed(text)
		if _, err := schema.StandIn(text); err != nil {
			return
		}
		c := standIn(t, text)
		layouttest.Want(t, "the description", c.JSON, text)
		for _, def := range c.Classes {
			table := shadow.NewTable(def.Layout, nil, nil)
			table.Commit(table.Add(), layout.PtrOf(def.Defaults), 1)
		}
	})
}

func BenchmarkCommitOfAWalker(b *testing.B) {
	for name, l := range map[string]*layout.Layout{"game": layouttest.Compile[layouttest.Walker](b), "stand-in": standInOf[layouttest.Walker](b)} {
		b.Run(name, func(b *testing.B) {
			f := newFeed(l, nil)
			x := l.Floats()[0]
			for frame := uint64(1); b.Loop(); frame++ {
				x.Store(f.value, float64(frame%1000)/10)
				f.table.Commit(f.row, f.value, frame)
			}
		})
	}
}
