package replication_test

import (
	"fmt"
	"testing"
)

func badgeOf(v uint8) Badge { return Badge{v, v, v, v, v, v, v, v, v, v, v, v, v} }

func TestEachConditionAdmitsItsAudience(t *testing.T) {
	w := newWorld(t, "groups: [red]\nnodes: {all: always_relevant}\nclasses: {Badge: {route: all}}")
	pilot, mate, stranger := w.join(here), w.join(here), w.join(here)
	badge := badges.Spawn(w.server, badgeOf(1))
	must(t, w.graph().SetMember(mate.conn.InGraph(), "red", true))
	must(t, badge.ShareWith("red"))
	pilot.conn.Possess(badge)
	w.settle()

	badge.Set(badgeOf(2))
	w.settle()

	public := Badge{Everyone: 2, Spare: 2, Once: 1, Others: 2, Simulated: 2, InitialOrOwner: 1, SkipReplay: 2}
	want(t, "the stranger's", replicaOf(stranger, badge).Get(), public)
	public.Group = 2
	want(t, "the mate's", replicaOf(mate, badge).Get(), public)
	want(t, "the pilot's", replicaOf(pilot, badge).Get(),
		Badge{Everyone: 2, Spare: 2, Once: 1, Owner: 2, Autonomous: 2, InitialOrOwner: 2, SkipReplay: 2, ReplayOrOwner: 2})
}

func TestNewOwnerGainsTheSecretsAndTheOldOneLosesThem(t *testing.T) {
	w := newWorld(t, "")
	seller, buyer, player := w.join(here), w.join(here), players.Spawn(w.server, Player{Diary: "secret"})
	must(t, player.SetOwner(seller.conn))
	w.settle()
	seller.setLink(badLink)
	buyer.setLink(badLink)

	must(t, player.SetOwner(buyer.conn))
	w.step(10 * second)

	want(t, "the seller's diary", replicaOf(seller, player).Get().Diary, "")
	wantInSync(buyer, player)
	want(t, "owned", []bool{replicaOf(seller, player).Owned(), replicaOf(buyer, player).Owned()}, []bool{false, true})
	seller.wantEvents("enter Player")
	buyer.wantEvents("enter Player")
}

func TestSecretIsInNoPacketToAStrangerOrToTheOwnersSuccessor(t *testing.T) {
	const secret = "the key is under the mat"
	w := newWorld(t, "")
	owner, stranger, player := w.join(here), w.join(here), players.Spawn(w.server, Player{Diary: secret})
	owner.conn.Possess(player)
	w.settle()

	owner.Close()
	w.step(2)
	successor := w.join(here)
	want(t, "the successor's slot", successor.conn.InGraph().Index, owner.conn.InGraph().Index)
	player.Edit().Diary += "!"
	w.settle()

	want(t, "copies sent", []int{owner.down.count(secret), stranger.down.count(secret), successor.down.count(secret)}, []int{1, 0, 0})
	want(t, "the successor's copy", replicaOf(successor, player).Get(), Player{})
}

func TestGroupFieldFollowsMembership(t *testing.T) {
	w := newWorld(t, "groups: [red]")
	client, badge := w.join(here), badges.Spawn(w.server, badgeOf(1))
	must(t, badge.ShareWith("red"))
	wantError(t, badge.ShareWith("blue"), "blue")

	for _, member := range []bool{false, true, false} {
		must(t, w.graph().SetMember(client.conn.InGraph(), "red", member))
		w.step(2)
		want(t, "the field is seen", replicaOf(client, badge).Get().Group == 1, member)
	}
}

func TestFieldSwitchedOffIsZeroUntilItIsSwitchedOn(t *testing.T) {
	w := newWorld(t, "")
	client, door := w.join(here), doors.Spawn(w.server, Door{Health: 100})
	w.settle()

	must(t, door.SetReplicated("Health", false))
	w.step(1)
	want(t, "health, whose default is 100", replicaOf(client, door).Get().Health, 0)
	door.Edit().Health = 50
	w.settle()
	want(t, "health", replicaOf(client, door).Get().Health, 0)

	must(t, door.SetReplicated("Health", true))
	w.step(1)
	wantInSync(client, door)
}

func TestConditionChangesForOneActorAtRunTime(t *testing.T) {
	w := newWorld(t, "")
	client, changed, other := w.join(here), badges.Spawn(w.server, badgeOf(1)), badges.Spawn(w.server, badgeOf(1))
	w.settle()

	must(t, changed.SetCondition("Owner", ""))
	must(t, changed.SetCondition("Spare", "to=owner"))
	w.step(1)

	got, untouched := replicaOf(client, changed).Get(), replicaOf(client, other).Get()
	want(t, "Owner and Spare", []uint8{got.Owner, got.Spare, untouched.Owner, untouched.Spare}, []uint8{1, 0, 0, 1})
	wantError(t, changed.SetCondition("Sprae", ""), "Badge", `did you mean "Spare"?`)
	wantError(t, changed.SetCondition("Spare", "to=onwer"), `did you mean "owner"?`)
	wantError(t, changed.SetCondition("", "to=owner"), "name a field")
}

func TestRoleIsAutonomousOnlyForTheOwnerOfAPawnOrAMarkedActor(t *testing.T) {
	w := newWorld(t, "")
	owner, other := w.join(here), w.join(here)
	pawn, pet := players.Spawn(w.server, Player{}), pets.Spawn(w.server, Pet{})
	owner.conn.Possess(pawn)
	must(t, w.graph().SetOwnerActor(pet.InGraph(), pawn.InGraph()))
	roles := func() string {
		w.step(2)
		return fmt.Sprint(replicaOf(owner, pawn).Role(), replicaOf(owner, pet).Role(), replicaOf(other, pawn).Role())
	}
	want(t, "roles", roles(), "autonomous simulated simulated")
	want(t, "the pet is owned through the pawn", pet.Owner() == owner.conn && replicaOf(owner, pet).Owned(), true)

	must(t, pet.SetAutonomous(true))
	want(t, "roles", roles(), "autonomous autonomous simulated")
	want(t, "changes", owner.changes, 1)

	other.conn.Possess(pawn)
	want(t, "roles", roles(), "simulated simulated autonomous")
	want(t, "the first connection still has the pawn", players.Pawn(owner.conn).Alive(), false)
}
