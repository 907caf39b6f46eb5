package replication_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

const withGroupNode = "version: 1\nnodes: {world: {type: grid}, teams: group}"

// rejoin has a client come back, and leaves its viewers to the server.
func (c *client) rejoin() {
	c.viewer, c.conn = nil, nil
	c.dial()
	c.world.settle()
}

func (w *world) absentees() []string {
	return slices.Sorted(maps.Keys(maps.Collect(w.server.Absentees())))
}

func TestAReturningIdentityFindsItsActorsAndNobodyElseDoes(t *testing.T) {
	w := newWorld(t, withGroupNode)
	alice := w.join(here)
	pawn := players.Spawn(w.server, Player{Pos: faraway, Diary: "dear"})
	bag, badge := bags.Spawn(w.server, Bag{}), badges.Spawn(w.server, Badge{Group: 1})
	trap, flag := chests.Spawn(w.server, Chest{Pos: faraway}), chests.Spawn(w.server, Chest{})
	alice.conn.Possess(pawn)
	must(t, errors.Join(
		w.server.AddGroup("red"), alice.conn.JoinTeam("red"), alice.conn.SetViewers(), bag.SetOwnerActor(pawn), badge.ShareWith("red"),
		trap.SetHidden(alice.conn, true), flag.SetInGroup("red", true), moves.Send(alice.Client, Move{}),
	))
	moves.Handle(w.server, func(*replication.Conn, Move) {})
	w.settle()
	want(t, "the commands handled", pawn.Get().Handled, 1)

	w.restart(withGroupNode)
	w.settle()
	w.restart(withGroupNode) // while she is still away
	pawn, bag, badge = again(w, pawn.Ref()), again(w, bag.Ref()), again(w, badge.Ref())
	stranger := w.join(faraway)
	w.settle()
	want(t, "the absentees", w.absentees(), []string{alice.name})
	want(t, "the connections", w.server.Stats().Connections, 1)
	want(t, "the pawn's owner", pawn.Owner(), nil)
	want(t, "the diary, to a stranger", replicaOf(stranger, pawn).Get().Diary, "")
	want(t, "the badge, to a stranger", replicaOf(stranger, badge).Get(), Badge{})
	want(t, "what a stranger holds", []bool{stranger.holds(bag), stranger.holds(trap)}, []bool{false, true})

	var pawnAtJoin replication.ID
	w.server.OnJoin(func(c *replication.Conn) { pawnAtJoin = c.Pawn().ID() })
	alice.rejoin()
	want(t, "the absentees", w.absentees(), nil)
	want(t, "her pawn in OnJoin", pawnAtJoin, pawn.ID())
	want(t, "her pawn", players.PawnReplica(alice.Client).Get(), Player{Pos: faraway, Diary: "dear"})
	want(t, "her role", alice.Pawn().Role(), replication.Autonomous)
	want(t, "her team", alice.conn.Team(), "red")
	want(t, "the badge", replicaOf(alice, badge).Get(), Badge{Group: 1})
	want(t, "what she holds", []bool{alice.holds(bag), alice.holds(flag), alice.holds(trap)}, []bool{true, true, false})

	alice.conn.Possess(nil)
	want(t, "whether her team still has the pawn", w.graph().IsInGroup(pawn.InGraph(), "red"), false)
	want(t, "the bag's owner", bag.Owner(), nil)
}

func TestWhatAnActorHoldsForOneConnectionComesBack(t *testing.T) {
	w := newWorld(t, "")
	alice := w.join(near)
	far, sleeper := chests.Spawn(w.server, Chest{Pos: at(900, 0)}), chests.Spawn(w.server, Chest{})
	must(t, errors.Join(
		far.ConfigureFor(alice.conn, graph.CullDistance(1000)), far.SetScope(3), alice.conn.SetScope(3),
		sleeper.SetDormancy(graph.PartlyDormant), sleeper.SetAsleep(alice.conn, true),
	))

	w.restart("")
	alice.rejoin()
	again(w, sleeper.Ref()).Edit().Gold = 1
	w.settle()

	want(t, "whether she holds the far one", alice.holds(far), true)
	want(t, "the sleeper's gold", replicaOf(alice, sleeper).Get().Gold, 0)
}

func TestAVetoOutlastsItsGroupAcrossARestore(t *testing.T) {
	w := newWorld(t, "")
	alice, bob := w.join(here), w.join(here)
	early, late := chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{})
	must(t, errors.Join(
		w.server.AddGroup("red"), w.server.AddGroup("blue"), alice.conn.JoinTeam("red"), bob.conn.JoinTeam("blue"),
		early.SetHiddenFromGroup("red", true), late.SetHiddenFromGroup("blue", true), w.server.RemoveGroup("red"),
	))

	w.restart("")
	must(t, w.server.RemoveGroup("blue")) // while he is away
	alice.rejoin()
	bob.rejoin()

	want(t, "what she holds", []bool{alice.holds(early), alice.holds(late)}, []bool{false, true})
	want(t, "what he holds", []bool{bob.holds(early), bob.holds(late)}, []bool{true, false})
	want(t, "his team", bob.conn.Team(), "")
	must(t, again(w, early.Ref()).SetHiddenFromGroup("red", false))
	w.settle()
	want(t, "whether she holds it once it is revealed", alice.holds(early), true)
}

func TestWhatIsTakenFromAnAbsenteeStaysTaken(t *testing.T) {
	w := newWorld(t, "")
	alice, bob := w.join(here), w.join(here)
	pawn, bag, lost := players.Spawn(w.server, Player{}), bags.Spawn(w.server, Bag{}), bags.Spawn(w.server, Bag{})
	alice.conn.Possess(pawn)
	must(t, errors.Join(bag.SetOwner(alice.conn), lost.SetOwner(bob.conn)))

	w.restart("")
	thief := w.join(here)
	thief.conn.Possess(again(w, pawn.Ref()))
	must(t, again(w, bag.Ref()).SetOwner(nil))
	w.server.ForgetAbsentee(bob.name)
	want(t, "the absentees", w.absentees(), []string{alice.name})
	alice.rejoin()
	bob.rejoin()

	want(t, "whether she has a pawn", alice.conn.Pawn().Alive(), false)
	want(t, "the pawn's owner", again(w, pawn.Ref()).Owner(), thief.conn)
	want(t, "who holds a bag", []bool{alice.holds(bag), bob.holds(lost), thief.holds(lost)}, []bool{false, false, false})
}

func TestWhatAClientWithNoIdentityOwnedGoesToNobody(t *testing.T) {
	w := newWorld(t, "")
	guest := w.newClient(replication.ClientConfig{})
	guest.name = ""
	guest.join(here)
	pawn, bag := players.Spawn(w.server, Player{}), bags.Spawn(w.server, Bag{})
	guest.conn.Possess(pawn)
	must(t, bag.SetOwner(guest.conn))

	w.restart("")
	guest.rejoin()

	want(t, "whether it has a pawn or the bag", guest.conn.Pawn().Alive() || guest.holds(bag), false)
}

func TestACallToAGroupPassesOverItsAbsentees(t *testing.T) {
	w := newWorld(t, "")
	alice, bob := w.join(here), w.join(here)
	chest := chests.Spawn(w.server, Chest{})
	must(t, errors.Join(w.server.AddGroup("red"), alice.conn.JoinTeam("red"), bob.conn.JoinTeam("red")))

	w.restart("")
	alice.rejoin()
	must(t, errors.Join(rings.ToGroup("red", again(w, chest.Ref()), Note{}), news.ToGroup(w.server, "red", Note{})))
	bob.rejoin()

	want(t, "her events", slices.Sorted(slices.Values(alice.events)), []string{"call News", "call Ring", "enter Chest"})
	bob.wantEvents("enter Chest")
}

func TestAnAbsenteesViewerStaysWhereItsPawnWasDestroyed(t *testing.T) {
	w := newWorld(t, "")
	alice := w.join(here)
	pawn, landmark := players.Spawn(w.server, Player{}), chests.Spawn(w.server, Chest{Pos: faraway}).Ref()
	alice.conn.Possess(pawn)
	must(t, alice.conn.SetViewers())
	ref := pawn.Ref()

	w.restart("")
	again(w, ref).Edit().Pos = faraway
	w.step(1)
	again(w, ref).Destroy()
	w.step(1)
	chests.Spawn(w.server, Chest{}) // in the pawn's slot
	alice.rejoin()

	want(t, "whether she sees what is there", alice.holds(again(w, landmark)), true)
}

func TestANodeThatIsMadeWhileAPlayerIsAbsentGivesItWhatItOwns(t *testing.T) {
	w := newWorld(t, "")
	alice := w.join(here)
	chest := chests.Spawn(w.server, Chest{Pos: faraway})
	must(t, chest.SetOwner(alice.conn))
	ref := chest.Ref()

	w.restart("")
	must(t, w.server.SetPolicy(parsePolicy(t, "version: 1\nnodes: {world: {type: grid}, mine: per_connection}")))
	w.settle()
	alice.rejoin()

	want(t, "whether she has it", alice.holds(again(w, ref)), true)
}
