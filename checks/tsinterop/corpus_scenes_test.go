package tsinterop_test

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/repgraph/repgraph/checks/wiretap"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// scenes make the cases of the corpus, each in the file of its name.
var scenes = map[string]func(*stage){
	"actors": actorsScene, "values": valuesScene, "moves": movesScene, "subobjects": subobjectsScene, "calls": callsScene,
	"snapshots": snapshotsScene, "loss": lossScene, "placed": placedScene, "levels": levelsScene, "deferral": deferralScene,
	"riders": ridersScene, "resume": resumeScene, "rejoin": rejoinScene, "builds": buildsScene,
}

func (s *stage) doorAt(x float32) replication.Actor[Door] {
	return s.doors.Spawn(s.server, Door{Pos: [2]float32{x, 0}})
}

func actorsScene(s *stage) {
	s.made.About = "Actors enter, change, change hands, go stale, and leave for each reason."
	s.join()
	a, b, c := s.doorAt(1), s.doorAt(2), s.doorAt(3)
	s.then("Three doors are spawned.")
	a.Edit().Open, b.Edit().Pos = true, [2]float32{2.5, -1}
	s.then("One opens, and one moves.")
	s.check(a.SetOwner(s.player))
	s.then("The client is given the first.")
	s.player.Possess(a)
	s.then("That becomes its pawn.")
	b.Edit().Pos[0] = 90
	s.then("The second goes out of range.")
	b.Edit().Pos[0] = 9
	s.check(s.server.Graph().Set(b.InGraph(), graph.Keep(true)))
	s.then("It comes back, and is to be kept from now on.")
	b.Edit().Pos[0] = 90
	s.then("It goes out of range again.")
	b.Edit().Pos[0] = 8
	s.check(b.Teleport())
	s.then("It teleports back.")
	b.Destroy()
	s.then("It is destroyed.")
	c.Edit().Wear = 2.5
	s.check(c.TearOff())
	s.then("The third changes, and is torn off.")
	s.server.Close()
	s.then("The server closes.")
}

func valuesScene(s *stage) {
	s.made.About = "A value of each kind, whole and then by element or by delta; names, references and a field for the owner alone."
	s.join()
	beast := s.beasts.Spawn(s.server, Beast{Pos: spatial.Vec3{X: 1.234}, Secret: 7, Values: Values{Text: "new", Series: []int16{1, 2}}})
	s.then("A beast is spawned with its class's defaults, of which Secret is hidden from this client.")
	for range 3 {
		beast.Edit().Values = s.values()
		s.then("Every value changes.")
	}
	v := &beast.Edit().Values
	v.Huge, v.Signed, v.Fixed, v.Maybe, v.When = 1<<64-1, -1<<63, 1<<64-1, &Item{1, []string{"😀"}}, time.Date(2030, 1, 1, 0, 0, 0, 5e8, time.FixedZone("", 3600))
	v.Series, v.Scores = []int16{1, 2, 3, 4, 5, 6, 7, 8}, map[string]uint16{"ash": 1, "elm": 2, "fir": 3, "oak": 4}
	beast.Edit().Bag.Set(1, Item{Count: 1})
	beast.Edit().Bag.Set(2, Item{Count: 2, Tags: []string{"sharp", "heavy"}})
	beast.Edit().Diary.text = []byte("It rained all day. ")
	s.then("Integers take their extremes, a time has a zone, and the collections are filled.")
	v = &beast.Edit().Values
	v.Series[2], v.Scores["yew"], v.Pair[1] = -3, 5, 0
	v.Series = v.Series[:7]
	delete(v.Scores, "elm")
	beast.Edit().Bag.Delete(1)
	beast.Edit().Diary.text = []byte("It rained all day. Then it stopped.")
	s.then("Single elements change, and the diary has a delta.")
	friend := s.beasts.Spawn(s.server, Beast{Pos: spatial.Vec3{X: 90}})
	beast.Edit().Friend = friend.Ref()
	s.then("It refers to a beast that is out of range.")
	friend.Edit().Pos.X, friend.Edit().Values.Model = 5, beast.Get().Values.Model
	s.then("That one enters, with a name that the client knows, and the reference resolves.")
	s.check(beast.SetOwner(s.player))
	s.then("The client is given the first, and so sees its Secret.")
	s.check(beast.SetOwner(nil))
	s.then("It is taken away again.")
}

func movesScene(s *stage) {
	s.made.About = "Positions, vectors, angles and quats move by their low bits, with each axis for height, and from old baselines."
	a := newAviary(s.t, 3, 2, 8)
	s.useSchema(aviarySchema)
	s.use(a.server)
	s.connect()
	s.then("The client joins.")
	for frame := range 24 {
		if frame == 12 {
			s.check(a.server.SetPolicy(skyPolicy("z")))
		}
		if a.play(frame); frame%8 == 6 {
			s.withhold("This frame is lost.")
		} else {
			s.play(1, "")
		}
	}
}

func subobjectsScene(s *stage) {
	s.made.About = "Subobjects are added, nested, changed and removed, and leave before their actor."
	s.join()
	door := s.doorAt(1)
	first := s.gears.Attach(door, Gear{Level: 1})
	s.then("A door is spawned with a gear.")
	second := s.gears.Attach(door, Gear{Level: 2})
	s.gears.Attach(first, Gear{Level: 3})
	s.then("It gets another, and the first gets one of its own.")
	second.Edit().Level, door.Edit().Open = 9, true
	s.then("A gear changes, and so does the door.")
	s.check(s.clank.ToAll(second, Count{1}))
	second.Destroy()
	s.then("That gear has a call, and is destroyed in the same frame.")
	door.Destroy()
	s.then("The door is destroyed.")
}

func callsScene(s *stage) {
	s.made.About = "Calls come in payloads and in messages, on actors and on none. The reliable ones keep their order through loss."
	s.join()
	beast := s.beasts.Spawn(s.server, Beast{})
	s.then("A beast is spawned.")
	s.check(s.sniff.ToAll(beast, Count{1}), s.roar.ToAll(beast, Count{2}))
	beast.Edit().Yaw = 1
	s.then("It turns, and has an unreliable call and a reliable one.")
	s.check(s.echo.ToAll(s.server, s.values()))
	s.then("A call on no actor has a value of each kind.")
	s.check(s.sniff.ToAll(beast, Count{3}), s.roar.ToAll(beast, Count{4}))
	lost := s.withhold("Two more calls are lost.")
	s.check(s.roar.ToAll(beast, Count{5}))
	s.play(12, "A third waits for the reliable one of those.")
	s.deliver(lost, "The lost packet comes after all. Its frame is settled, so its unreliable call is not delivered.")
	s.check(s.roar.ToAll(beast, Count{6}))
	beast.Destroy()
	s.then("The beast has a last call, and is destroyed.")
}

func snapshotsScene(s *stage) {
	s.made.About = "State comes in fragmented messages, which start the clock if nothing else has, and are applied whole."
	beast := s.beasts.Spawn(s.server, Beast{Values: Values{Data: bytes.Repeat([]byte{1}, 1500)}})
	s.server.OnJoin(func(conn *replication.Conn) { conn.Possess(beast) })
	s.path = func(packets [][]byte) [][]byte {
		for i, packet := range packets {
			packets[i] = wiretap.WithoutPayload(packet)
		}
		return packets
	}
	s.connect()
	s.play(6, "The client's pawn is larger than a packet. No packet has a payload, as when a gateway's frames have stopped.")
	beast.Edit().Values.Data, beast.Edit().Yaw = bytes.Repeat([]byte{2}, 1500), 1
	s.through(func(packets [][]byte) [][]byte { return packets[1:] }, "It changes, and the first fragment is lost.")
	s.play(12, "")
}

func lossScene(s *stage) {
	s.made.About = "Packets are lost, repeated, late and malformed."
	s.join()
	door := s.doorAt(1)
	s.withhold("The open of a door is lost.")
	s.play(12, "")
	door.Edit().Open = true
	lost := s.withhold("It opens, and that is lost.")
	door.Edit().Pos[0] = 2
	s.play(12, "It moves, and that update has both changes.")
	s.deliver(lost, "The lost packet comes after all. Its frame is settled.")
	door.Edit().Wear = 1
	late := s.withhold("It wears, and that is held up.")
	door.Edit().Wear = 2
	s.deliver(late, "It wears more, and the older packet comes after the newer.")
	door.Edit().Wear = 3
	s.through(func(packets [][]byte) [][]byte { return slices.Repeat(packets, 2) }, "A packet comes twice.")
	door.Edit().Wear = 4
	s.through(func(packets [][]byte) [][]byte {
		return [][]byte{slices.Concat(wiretap.WithoutAcks(packets[0]), []byte{0xff})}
	}, "A payload has a good record and then a malformed one, so neither is applied.")
	s.play(12, "")
	door.Edit().Wear = 5
	late = s.withhold("A last update is held up.")
	door.Destroy()
	s.deliver(late, "The door is destroyed, and that update comes after the close.")
	s.then("")
	door = s.doorAt(3)
	s.then("Another door is spawned.")
	door.Destroy()
	s.withhold("Its close is lost.")
	s.play(12, "")
}

// placeOnServer takes a path: a level, a slash and a name.
func (s *stage) placeOnServer(path string, x float32) replication.Actor[Door] {
	level, name, _ := strings.Cut(path, "/")
	return s.doors.Place(s.server, replication.Placement{Level: level, Name: name}, Door{Pos: [2]float32{x, 0}, Wear: 0.5})
}

func (s *stage) placeOnBoth(path string, x float32) replication.Actor[Door] {
	s.do("place", path, "Door", map[string]any{"Pos": []float32{x, 0}, "Wear": 0.5})
	return s.placeOnServer(path, x)
}

func placedScene(s *stage) {
	s.made.About = "Both sides place doors, so only their differences are sent. Some are destroyed, placed again, or not alike."
	near, far, doomed := s.placeOnBoth("/near", 5), s.placeOnBoth("/far", 60), s.placeOnBoth("/doomed", 7)
	hinge := s.gears.AttachPlaced(near.AnyActor, "hinge", Gear{Level: 3})
	s.do("attach", "/near/hinge", "Gear", map[string]any{"Level": 3})
	near.Edit().Open = true
	doomed.Destroy()
	pawn := s.join()
	hinge.Edit().Level, near.Edit().Guard = 4, far.ID()
	s.then("A placed subobject changes, and a reference resolves to a copy that is out of range.")
	pawn.Edit().Pos[0] = 70
	s.then("The pawn goes to the far door. The near one stays, stale.")
	far.Destroy()
	s.then("The far one is destroyed.")
	far = s.placeOnServer("/far", 60)
	s.play(8, "It is placed again.")
	s.check(far.TearOff())
	s.then("It is torn off.")
	s.do("place", "/unlike", "Door", map[string]any{"Pos": []float32{65, 0}, "Wear": 9})
	s.placeOnServer("/unlike", 65)
	s.play(16, "The two sides place a door differently. The client ignores its relative open, and it comes in full.")
}

func levelsScene(s *stage) {
	s.made.About = "A level is loaded, unloaded, loaded again, refused and forgotten."
	hatch := s.placeOnBoth("cellar/hatch", 5)
	s.placeOnServer("cellar/trap", 6)
	s.join()
	s.do("load", "cellar")
	s.play(16, "The client loads the cellar. It has placed only one of its two doors.")
	s.do("unload", "cellar")
	s.then("It unloads it.")
	hatch.Edit().Open = true
	s.do("load", "cellar")
	s.play(16, "A door opens meanwhile, and it loads it again.")
	s.player.RefuseLevel("cellar")
	s.play(6, "The server takes the level away.")
	s.do("forget", "cellar")
	s.then("The client forgets it.")
}

func deferralScene(s *stage) {
	s.made.About = "The game holds actors back. Their states are kept up, and their reliable calls wait."
	s.join()
	s.do("defer", "Door")
	slow, brief, owed := s.doorAt(1), s.doorAt(2), s.doorAt(3)
	gear, last := s.gears.Attach(slow, Gear{}), s.gears.Attach(owed, Gear{})
	s.then("Three doors are spawned, and are deferred.")
	slow.Edit().Open = true
	s.check(s.clank.ToAll(gear, Count{1}))
	s.then("The first changes, and its gear has a call.")
	s.do("admit", slow.ID())
	s.then("The game admits it.")
	brief.Destroy()
	s.then("The second is destroyed, and so is never seen.")
	s.check(s.clank.ToAll(last, Count{2}))
	id := owed.ID()
	owed.Destroy()
	s.then("The third is destroyed, but has a call that waits.")
	s.do("admit", id)
	s.then("The game admits it, so it enters, has the call and leaves.")
}

func ridersScene(s *stage) {
	s.made.About = "An actor rides another, which moves and turns."
	s.join()
	mount, rider := s.beasts.Spawn(s.server, Beast{Pos: spatial.Vec3{X: 10}}), s.doorAt(12)
	s.then("A beast and a door are spawned.")
	s.check(rider.SetCarrier(mount))
	s.then("The door boards the beast.")
	mount.Edit().Pos.Y, mount.Edit().Yaw = 5, 1.5707964
	s.then("The beast moves, and makes a quarter turn.")
	rider.Edit().Pos[0]++
	s.then("The door moves on it.")
	s.check(rider.SetCarrier(nil))
	s.then("It alights.")
}

func resumeScene(s *stage) {
	s.made.About = "A link drops, and the client resumes on another. Then a server that does not know it refuses that."
	changed, doomed := s.doorAt(1), s.doorAt(2)
	gear := s.gears.Attach(changed, Gear{})
	s.join()
	changed.Edit().Wear = 1
	s.withhold("An update is lost.")
	s.drop("The link drops.")
	changed.Edit().Open = true
	doomed.Destroy()
	s.doorAt(3)
	s.check(s.clank.ToAll(gear, Count{1}))
	s.then("Meanwhile a door opens, one is destroyed and one is spawned, and a gear has a call.")
	s.connect()
	s.play(16, "The client resumes on a new link.")
	s.drop("The link drops again.")
	s.start(s.schema)
	pawn := s.doorAt(9)
	s.server.OnJoin(func(conn *replication.Conn) { conn.Possess(pawn) })
	s.connect()
	s.play(8, "The next link leads to another server. It refuses the proof, and the client joins anew.")
}

func rejoinScene(s *stage) {
	s.made.About = "A gateway dies, and the client rejoins through another."
	pawn, changed, doomed := s.doorAt(0), s.doorAt(1), s.doorAt(2)
	s.server.OnJoin(func(conn *replication.Conn) { conn.Possess(pawn) })
	s.relay.useGateways(s.t, s.zoo, memory.DialConfig{})
	s.next.Connect = true
	s.play(12, "The client joins through a gateway.")
	s.relay.acts["kill"]()
	changed.Edit().Open = true
	doomed.Destroy()
	s.play(20, "That dies. Meanwhile a door opens, and one is destroyed.")
	s.connect()
	s.play(24, "Another gateway refuses to resume, and grants the rejoin. What it does not open leaves.")
}

// A laterDoor has lost a field, gained one and changed two.
type laterDoor struct {
	Locked bool
	Wear   uint8
	Pos    [2]float32 `rep:"position,step=0.5"`
	Open   bool
}

func buildsScene(s *stage) {
	s.made.About = "The server is of another build, and sends its description. The client shows all in its own terms."
	later := replication.NewSchema("zoo")
	midges, doors := replication.NewClass[Midge](later, "Ant"), replication.NewClass[laterDoor](later, "Door")
	s.start(later)
	door := doors.Spawn(s.server, laterDoor{Locked: true, Wear: 3, Pos: [2]float32{1.5, 2}})
	s.server.OnJoin(func(conn *replication.Conn) { conn.Possess(door) })
	s.connect()
	s.play(8, "The client joins. The server's doors have Locked, lack Guard, and have other types for Pos and Wear.")
	ant := midges.Spawn(s.server, Midge{})
	s.then("An actor is spawned of a class that the client lacks.")
	ant.Edit().Pos[0], door.Edit().Pos[0], door.Edit().Open = 1, 3, true
	s.then("Both move, and the door opens.")
	door.Edit().Locked = false
	s.then("Only a field that the client lacks changes.")
}
