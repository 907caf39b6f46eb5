package tsinterop_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A keeper changes a zoo's server at random.
type keeper struct {
	*zoo
	*rand.Rand
	server *replication.Server
	placed [doorCount]replication.Actor[Door]
	hinges [doorCount]replication.Actor[Gear]
}

func newKeeper(t *testing.T, z *zoo, seed uint64) *keeper {
	t.Helper()
	rules := must(policy.Parse("zoo", []byte("version: 1\ndefaults: {cull_distance: 40}\nconnection: {bandwidth: 1MB/s}")))
	k := &keeper{zoo: z, Rand: rand.New(rand.NewPCG(seed, 0))}
	k.server = must(replication.NewServer(z.schema, replication.ServerConfig{Policy: rules, Workers: 1, ServerID: int(seed % 2 * 1023)}))
	t.Cleanup(k.server.Close)
	k.server.OnFault(func(err error) { t.Error(err) })
	k.server.OnJoin(func(conn *replication.Conn) { conn.Possess(z.beasts.Spawn(k.server, Beast{Secret: 1})) })
	for i := range k.placed {
		k.placeDoor(i)
	}
	return k
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (k *keeper) placeDoor(i int) {
	at, state := door(i)
	k.placed[i] = k.doors.Place(k.server, at, state)
	k.hinges[i] = k.gears.AttachPlaced(k.placed[i].AnyActor, "hinge", Gear{Level: 3})
}

func (k *keeper) chance(p float64) bool    { return k.Float64() < p }
func (k *keeper) within(r float64) float64 { return (2*k.Float64() - 1) * r }

func (k *keeper) somewhere(r float64) spatial.Vec3 {
	return spatial.Vec3{X: k.within(r), Y: k.within(r), Z: k.within(r / 10)}
}

func (k *keeper) item() Item {
	return Item{uint8(k.IntN(3)), []string{"é", "\ufeff😀"}[:k.IntN(3)]}
}

func (k *keeper) values() Values {
	v := Values{
		On: k.chance(0.5), Small: int8(k.Uint32()), Ranged: k.Int32N(1006) - 5, Word: k.Uint32(), Wide: k.Int64N(1<<54-1) - (1<<53 - 1),
		Signed: int64(k.Uint64()) >> k.IntN(64), Huge: k.Uint64() >> k.IntN(64), Fixed: k.Uint64(),
		Single: float32(k.within(100)), Double: k.within(math.Pow(10, k.within(300))), Tenths: float32(k.within(100)), Thirds: k.within(1e12),
		Turn: k.within(720), Speed: k.somewhere(9), Text: fmt.Sprint("<", k.IntN(9), "ü>"), Model: fmt.Sprint("model", k.IntN(40)),
		Pair: [2]uint8{1, uint8(k.Uint32())}, Whole: k.item(), Nested: [][]*uint8{{nil, new(uint8(k.Uint32()))}, nil}[:k.IntN(3)],
		Scores: map[string]uint16{fmt.Sprint(k.IntN(3)): 1, "a": uint16(k.IntN(2))}, When: time.UnixMilli(k.Int64N(1<<42) - 1<<41).UTC(),
	}
	for i := range v.Spin {
		v.Spin[i] = float32(k.within(1))
	}
	if k.chance(0.5) {
		v.Tilt.X, v.Tilt.Z, v.Tilt.W, v.Maybe = k.within(1), k.within(1), k.within(1), new(k.item())
	}
	for range k.IntN(6) {
		v.Series, v.Data = append(v.Series, int16(k.IntN(3)-1)), append(v.Data, byte(k.Uint32()))
	}
	if k.chance(0.05) { // several packets
		v.Data = slices.Repeat(v.Data, 900)
	}
	return v
}

// play makes one frame's changes.
func (k *keeper) play() {
	beasts := slices.Collect(k.beasts.All(k.server))
	if len(beasts) < 12 {
		k.beasts.Spawn(k.server, Beast{Pos: k.somewhere(40), Values: k.values(), Secret: 7})
		return
	}
	for _, beast := range beasts {
		if k.chance(0.6) {
			state := beast.Edit()
			state.Pos, state.Yaw = state.Pos.Scale(0.99).Add(k.somewhere(math.Pow(10, k.within(1.1)))), state.Yaw+float32(k.within(0.5))
		}
	}
	for range 3 {
		k.edit(beasts[k.IntN(len(beasts))], beasts[k.IntN(len(beasts))])
	}
	k.meddle(beasts[k.IntN(len(beasts))])
	k.workDoor(k.IntN(doorCount))
}

func (k *keeper) edit(beast, other replication.Actor[Beast]) {
	switch state := beast.Edit(); k.IntN(9) {
	case 0:
		state.Values = k.values()
	case 1:
		state.Values.Series, state.Secret = append(state.Values.Series, 9), uint8(k.IntN(9))
	case 2:
		state.Bag.Set(uint16(k.IntN(6)), k.item())
	case 3:
		state.Bag.Delete(uint16(k.IntN(6)))
	case 4:
		state.Diary.text = fmt.Appendf(slices.Clone(state.Diary.text), "day %d. ", k.IntN(99))
	case 5:
		state.Friend, state.Known = other.Ref(), []replication.ID{other.ID(), k.placed[k.IntN(doorCount)].ID(), k.hinges[k.IntN(doorCount)].ID()}
	case 6:
		_ = k.roar.ToAll(beast, Count{k.Uint32()})
	case 7:
		_ = k.sniff.ToAll(beast, Count{k.Uint32()})
	default:
		k.workGears(beast.AnyActor, other)
	}
}

func (k *keeper) workGears(parent replication.AnyActor, owner replication.Actor[Beast]) {
	for part := range parent.Subobjects() {
		gear, _ := k.gears.Of(part)
		if k.chance(0.5) {
			_ = k.clank.ToAll(gear, Count{k.Uint32()})
		}
		switch k.IntN(3) {
		case 0:
			gear.Edit().Level++
		case 1:
			k.workGears(part, owner)
		default:
			part.Destroy()
		}
	}
	if k.chance(0.7) {
		k.gears.Attach(parent, Gear{Owner: owner.Ref()})
	}
}

// meddle does the rarer things. Faults reach the test through OnFault.
func (k *keeper) meddle(beast replication.Actor[Beast]) {
	var player *replication.Conn
	for conn := range k.server.Conns() {
		if player = conn; conn.Pawn() == beast.AnyActor {
			return
		}
	}
	switch k.IntN(24) {
	case 0:
		beast.Destroy()
	case 1:
		_ = beast.TearOff()
		k.server.Do(beast.Destroy)
	case 2:
		beast.Edit().Pos = k.somewhere(60)
		_ = beast.Teleport()
	case 3, 4:
		_ = beast.SetOwner([]*replication.Conn{player, nil}[k.IntN(2)])
	case 5:
		_ = beast.SetReplicated("Values", k.chance(0.6))
	case 6, 7:
		_ = k.server.Graph().Set(beast.InGraph(), graph.Keep(true))
	case 8:
		_ = k.echo.ToAll(k.server, k.values())
	case 9:
		if player != nil {
			player.Possess(beast)
		}
	case 10:
		if player != nil && k.chance(0.2) {
			player.RefuseLevel("cellar")
		}
	case 11:
		if beasts := slices.Collect(k.beasts.All(k.server)); beast.SetCarrier(beasts[k.IntN(len(beasts))]) != nil {
			_ = beast.SetCarrier(nil)
		}
	case 12, 13:
		_ = beast.SetCarrier(nil)
	}
}

func (k *keeper) workDoor(i int) {
	switch door := k.placed[i]; {
	case !door.Alive():
		if k.chance(0.2) {
			k.placeDoor(i)
		}
	case k.chance(0.03):
		door.Destroy()
	case k.chance(0.01):
		_ = door.TearOff()
		k.server.Do(door.Destroy)
	case k.chance(0.1):
		door.Edit().Guard = k.placed[k.IntN(doorCount)].ID()
	case k.chance(0.1):
		k.workGears(door.AnyActor, replication.Actor[Beast]{})
	case k.hinges[i].Alive() && k.chance(0.2):
		_ = k.hinges[i].SetCondition("", []string{"", "to=never"}[k.IntN(2)])
	case k.chance(0.3):
		door.Edit().Open = !door.Get().Open
		door.Edit().Pos[1] += float32(k.IntN(3) - 1)
	}
}
