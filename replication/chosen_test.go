package replication_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func TestAFieldShownToSomeReachesNoOtherWire(t *testing.T) {
	w := newWorld(t, "")
	alice, bob, owner := w.join(here), w.join(here), w.join(here)
	chest := chests.Spawn(w.server, Chest{Label: "first secret"})
	must(t, errors.Join(chest.SetOwner(owner.conn), chest.ShowTo("Label", alice.conn, nil, alice.conn)))
	labels := func() (seen []string) {
		w.settle()
		for _, c := range []*client{alice, bob, owner} {
			seen = append(seen, replicaOf(c, chest).Get().Label)
		}
		return seen
	}
	want(t, "the labels", labels(), []string{"first secret", "", ""})

	chest.Edit().Label, chest.Edit().Pos = "second secret", near
	want(t, "the labels after a change", labels(), []string{"second secret", "", ""})

	chest.Edit().Label = "third secret"
	must(t, chest.ShowTo("Label", bob.conn))
	want(t, "the labels with another chosen", labels(), []string{"", "third secret", ""})
	want(t, "leaks", alice.down.count("third")+bob.down.count("second")+owner.down.count("secret"), 0)

	must(t, chest.SetCondition("Label", "to=owner"))
	want(t, "the labels with a condition again", labels(), []string{"", "", "third secret"})

	must(t, chest.ShowTo("Label"))
	want(t, "the labels with nobody chosen", labels(), []string{"", "", ""})
}

func TestASubobjectShownToSomeHasItsPartsCallsAndCommandsForThemAlone(t *testing.T) {
	w := newWorld(t, "")
	alice, bob, chest := w.join(here), w.join(here), chests.Spawn(w.server, Chest{})
	must(t, chest.SetOwner(alice.conn))
	switches.Handle(w.server, func(*replication.Conn, replication.Actor[Lamp], Note) {})
	lamp := lamps.Attach(chest, Lamp{})
	lamps.Attach(lamp, Lamp{})
	must(t, errors.Join(lamp.ShowTo("", alice.conn), shines.ToAll(lamp, Note{})))
	w.settle()
	alice.wantEvents("enter Chest", "enter Lamp", "enter Lamp", "call Shine")
	bob.wantEvents("enter Chest")

	must(t, switches.Send(replicaOf(alice, lamp), Note{}))
	w.step(3)
	want(t, "commands refused while it is shown", w.server.Stats().RefusedCommands, 0)

	must(t, errors.Join(switches.Send(replicaOf(alice, lamp), Note{}), lamp.ShowTo("", bob.conn)))
	w.settle()
	want(t, "commands refused once it is hidden", w.server.Stats().RefusedCommands, 1)
	alice.wantEvents("leave Lamp: destroyed", "leave Lamp: destroyed")
	bob.wantEvents("enter Lamp", "enter Lamp")

	lamp.Destroy()
	w.settle()
	bob.wantEvents("leave Lamp: destroyed", "leave Lamp: destroyed")
}

func TestChoosingAnotherConnectionSendsTheRestNothing(t *testing.T) {
	w := newWorld(t, "")
	alice, bob, carol := w.join(here), w.join(here), w.join(here)
	chest := chests.Spawn(w.server, Chest{Label: "public", Gold: 7})
	must(t, chest.ShowTo("Gold", alice.conn))
	w.settle()

	must(t, errors.Join(chest.ShowTo("Gold", alice.conn, bob.conn), lamps.Attach(chest, Lamp{}).ShowTo("", alice.conn)))
	w.settle()

	want(t, "the opens", []int{alice.down.count("public"), bob.down.count("public"), carol.down.count("public")}, []int{1, 2, 1})
	alice.wantEvents("enter Chest", "enter Lamp")
}

func TestShowToFailsClosed(t *testing.T) {
	w := newWorld(t, "")
	gone, stays, chest := w.join(here), w.join(here), chests.Spawn(w.server, Chest{Gold: 7, Gems: 8})
	must(t, chest.ShowTo("Gems", gone.conn))
	gone.conn.Kick("")
	w.settle()
	successor := w.join(here) // it takes the other's place in the graph

	err := chest.ShowTo("Gold", gone.conn, stays.conn)
	w.settle()

	want(t, "it is stale", errors.Is(err, replication.ErrStale), true)
	want(t, "what the other chosen one sees", replicaOf(stays, chest).Get(), Chest{Gold: 7})
	want(t, "what the successor sees", replicaOf(successor, chest).Get(), Chest{})
	wantError(t, chest.ShowTo("Gould", stays.conn), "Gould")
	wantError(t, chest.ShowTo("", stays.conn), "name a field")
}

func TestWhatIsShownToAnIdentityComesBackFromASave(t *testing.T) {
	w := newWorld(t, "")
	alice, badge := w.join(here), badges.Spawn(w.server, Badge{Everyone: 1, Never: 2})
	lamp := lamps.Attach(badge, Lamp{})
	must(t, errors.Join(badge.ShowTo("Everyone", alice.conn), badge.ShowTo("Never", alice.conn), lamp.ShowTo("", alice.conn)))

	w.restart("")
	w.restart("") // while she is still away
	badge, lamp = again(w, badge.Ref()), again(w, lamp.Ref())
	stranger := w.join(here)
	alice.rejoin()

	want(t, "her badge", replicaOf(alice, badge).Get(), Badge{Everyone: 1, Never: 2})
	want(t, "a stranger's", replicaOf(stranger, badge).Get(), Badge{})
	want(t, "who has the lamp", []bool{alice.holds(lamp), stranger.holds(lamp)}, []bool{true, false})
}

func TestWhatIsShownToAConnectionOutlastsItsLink(t *testing.T) {
	w := newPatientWorld(t, replication.ServerConfig{})
	client, chest := w.player(), chests.Spawn(w.server, Chest{Gold: 1, Gems: 2})
	must(t, errors.Join(chest.ShowTo("Gold", client.conn), chest.ShowTo("Label", client.conn)))
	w.step(3)
	client.transport.Break()
	w.step(3)

	chest.Edit().Gold, chest.Edit().Label = 3, "secret"
	must(t, errors.Join(chest.ShowTo("Label"), chest.ShowTo("Gems", client.conn)))
	client.dial()
	w.step(second)

	want(t, "what it has heard", strings.Join(w.heard[client.name], " "), "away back")
	want(t, "the chest", replicaOf(client, chest).Get(), Chest{Gold: 3, Gems: 2})
	want(t, "leaks", client.down.count("secret"), 0)
}
