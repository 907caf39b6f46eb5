package replication_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func wantStale(t *testing.T, err error, words ...string) {
	t.Helper()
	wantError(t, err, words...)
	want(t, "it is ErrStale", errors.Is(err, replication.ErrStale), true)
}

// leave has a client leave, and returns its connection once that has gone.
func (c *client) leave() *replication.Conn {
	c.Close()
	c.world.step(10)
	return c.conn
}

func TestAPawnThatIsHandedOverHasOnePossessor(t *testing.T) {
	for name, handOver := range map[string]func(pawn replication.Actor[Player], to *replication.Conn) error{
		"to the heir": func(pawn replication.Actor[Player], to *replication.Conn) error { return pawn.SetOwner(to) },
		"to nobody":   func(pawn replication.Actor[Player], _ *replication.Conn) error { return pawn.SetOwner(nil) },
	} {
		w := newWorld(t, "")
		w.server.OnLeave(func(c *replication.Conn, _ netcore.Reason) { c.Pawn().Destroy() })
		first, heir, pawn := w.join(here), w.join(here), players.Spawn(w.server, Player{})
		first.conn.Possess(pawn)
		w.step(10)

		must(t, handOver(pawn, heir.conn))
		heir.conn.Possess(pawn)
		w.step(10)

		want(t, name+": the first has a pawn", first.conn.Pawn().Alive() || first.Pawn().Present(), false)
		first.leave()
		want(t, name+": the heir has a pawn", heir.conn.Pawn().Alive() && heir.Pawn().Present(), true)
	}
}

func TestAClientLearnsOfAReturnToAPawnThatWasOutOfRangeMeanwhile(t *testing.T) {
	w := newWorld(t, "nodes: {world: grid}\nclasses: {Player: {route: world, close_frames: never}}")
	c := w.join(here)
	home, away := players.Spawn(w.server, Player{}), players.Spawn(w.server, Player{Pos: spatial.Vec3{X: 5000}})
	must(t, c.conn.SetViewers())
	must(t, home.SetOwner(c.conn))

	for _, pawn := range []replication.Actor[Player]{home, away, home} {
		c.conn.Possess(pawn)
		w.step(10)

		want(t, "its pawn", c.Pawn().ID(), pawn.ID())
	}
}

func TestAGoneConnectionKeepsItsPawnUntilAnotherPossessesIt(t *testing.T) {
	w := newWorld(t, "")
	first, pawn := w.join(here), players.Spawn(w.server, Player{})
	first.conn.Possess(pawn)
	gone := first.leave()
	want(t, "it has its pawn", gone.Pawn() == pawn.AnyActor, true)

	w.join(here).conn.Possess(pawn)

	want(t, "it has a pawn", gone.Pawn().Alive() || players.Pawn(gone).Alive(), false)
}

func TestAGoneConnectionTakesNothingFromALivePlayer(t *testing.T) {
	for _, w := range []*world{newWorld(t, ""), newBroadcastWorld(t)} {
		gone, player, pawn := w.join(here).leave(), w.join(here), players.Spawn(w.server, Player{Diary: "mine"})
		player.conn.Possess(pawn)

		gone.Possess(pawn)
		wantStale(t, w.wantFault(), "Possess", `connection "client 0"`)
		wantStale(t, pawn.SetOwner(gone), "SetOwner", `connection "client 0"`)
		w.step(10)

		want(t, "the player has its pawn", player.conn.Pawn().Alive() && player.Pawn().Present(), true)
		wantInSync(player, pawn)
	}
}

func TestAGoneConnectionCannotTakeItsOldPawnOutOfATeam(t *testing.T) {
	w := newWorld(t, "groups: [red]")
	first, heir, pawn := w.join(here), w.join(here), badges.Spawn(w.server, Badge{})
	must(t, errors.Join(first.conn.JoinTeam("red"), heir.conn.JoinTeam("red")))
	first.conn.Possess(pawn)
	gone := first.leave()
	heir.conn.Possess(pawn)

	wantStale(t, gone.JoinTeam(""), "JoinTeam")

	want(t, "the pawn is in the group", w.graph().IsInGroup(pawn.InGraph(), "red"), true)
}

func TestWhatWasMeantForAnOwnerThatHasGoneReachesNoStranger(t *testing.T) {
	w := newWorld(t, "")
	gone, stranger, dead := w.join(here).leave(), w.join(here), players.Spawn(w.server, Player{})
	deadInGraph := dead.InGraph()
	dead.Destroy()
	for name, give := range map[string]func(replication.Actor[Bag]) error{
		"SetOwner":      func(bag replication.Actor[Bag]) error { return bag.SetOwner(gone) },
		"SetOwnerActor": func(bag replication.Actor[Bag]) error { return bag.SetOwnerActor(dead) },
		"Possess": func(bag replication.Actor[Bag]) error {
			gone.Possess(bag)
			return w.wantFault()
		},
		"the graph's SetOwner":      func(bag replication.Actor[Bag]) error { return w.graph().SetOwner(bag.InGraph(), gone.InGraph()) },
		"the graph's SetOwnerActor": func(bag replication.Actor[Bag]) error { return w.graph().SetOwnerActor(bag.InGraph(), deadInGraph) },
		"the graph's SetPawn":       func(bag replication.Actor[Bag]) error { return w.graph().SetPawn(gone.InGraph(), bag.InGraph()) },
	} {
		bag := bags.Spawn(w.server, Bag{})
		wantStale(t, give(bag))
		w.step(10)
		want(t, "a stranger has it after "+name, stranger.holds(bag), false)
	}
	stranger.wantEvents()
}

func TestANilOwnerActorEndsAChain(t *testing.T) {
	w := newWorld(t, "")
	client, pack, bag := w.join(here), bags.Spawn(w.server, Bag{}), bags.Spawn(w.server, Bag{})
	must(t, errors.Join(pack.SetOwner(client.conn), bag.SetOwnerActor(pack)))

	must(t, bag.SetOwnerActor(nil))

	want(t, "it has an owner", bag.Owner() != nil, false)
}

func TestOnlyWhatATeamGaveAPawnEndsWithThePossession(t *testing.T) {
	type tank = replication.Actor[Badge]
	nothing := func(*world, tank) error { return nil }
	giveTo := func(group string) func(*world, tank) error {
		return func(_ *world, a tank) error { return errors.Join(a.SetInGroup(group, true), a.ShareWith(group)) }
	}
	remakeBlue := func(w *world, _ tank) error {
		return errors.Join(w.server.RemoveGroup("blue"), w.server.AddGroup("blue"))
	}
	for name, c := range map[string]struct {
		before, during func(*world, tank) error
		keptBy         string
	}{
		"nothing":                       {nothing, nothing, ""},
		"the team, before":              {giveTo("red"), nothing, "red"},
		"the team, meanwhile":           {nothing, giveTo("red"), "red"},
		"another group, before":         {giveTo("blue"), nothing, "blue"},
		"another group, meanwhile":      {nothing, giveTo("blue"), "blue"},
		"a group that was then removed": {giveTo("blue"), remakeBlue, ""},
	} {
		for _, end := range []func(*client){
			func(driver *client) { driver.conn.Possess(nil) },
			func(driver *client) { must(t, driver.conn.JoinTeam("")) },
			func(driver *client) { driver.leave() },
		} {
			w := newWorld(t, "groups: [red, blue]\nnodes: {teams: group}\nclasses: {Badge: {route: []}}")
			driver, watchers := w.join(here), map[string]*client{"red": w.join(here), "blue": w.join(here)}
			a := badges.Spawn(w.server, badgeOf(1))
			must(t, errors.Join(c.before(w, a), driver.conn.JoinTeam("red")))
			driver.conn.Possess(a)
			must(t, errors.Join(driver.conn.JoinTeam("red"), c.during(w, a)))

			end(driver)

			for group, watcher := range watchers {
				must(t, watcher.conn.JoinTeam(group))
				w.step(10)
				want(t, name+": "+group+" gets it", watcher.holds(a), group == c.keptBy)
				must(t, a.SetInGroup(group, true))
				w.step(10)
				want(t, name+": "+group+" reads its field", replicaOf(watcher, a).Get().Group == 1, group == c.keptBy)
			}
		}
	}
}

func TestADirectCallsErrorNamesTheCallAndWhatTheGameKnows(t *testing.T) {
	w := newWorld(t, "")
	gone, client, chest := w.join(here).leave(), w.join(here), chests.Spawn(w.server, Chest{})
	for says, err := range map[string]error{
		"SetDependent: Chest 1024: it would make a cycle of dependents": chest.SetDependent(chest, true),
		"SetOwnerActor: Chest 1024: it would make a cycle of owners":    chest.SetOwnerActor(chest),
		"SetExtents: Chest 1024: invalid value":                         chest.SetExtents(at(-1, 0)),
		"SetAsleep: Chest 1024: invalid value":                          chest.SetAsleep(client.conn, true),
		`SetHidden: Chest 1024: connection "client 0": it is gone`:      chest.SetHidden(gone, true),
		`SetScope: connection "client 0": it is gone`:                   gone.SetScope(1),
		`JoinTeam: connection "client 1": unknown name`:                 client.conn.JoinTeam("red"),
		`"red" (Server.AddGroup makes a group)`:                         client.conn.JoinTeam("red"),
	} {
		wantError(t, err, says)
		want(t, "it names a handle: "+err.Error(), strings.Contains(err.Error(), chest.InGraph().String()), false)
	}
	want(t, "it is ErrCycle", errors.Is(chest.SetDependent(chest, true), graph.ErrCycle), true)
	_, err := chest.Explain(gone)
	wantStale(t, err, "Explain")
}
