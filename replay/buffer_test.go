package replay_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A duellist is a player with a knight, whose last second is kept.
type duellist struct {
	conn   *replication.Conn
	client *replication.Client
	knight replication.Actor[knight]
	buffer *replay.Buffer
}

// duel has two players, who see each other and 150 units around.
func duel() (g *game, killer, victim duellist) {
	g = newGame()
	killer, victim = g.duel()
	return g, killer, victim
}

func (g *game) duel() (killer, victim duellist) {
	enter := func(state knight) duellist {
		conn, client := g.join()
		d := duellist{conn, client, g.knights.Spawn(g.server, state), must(replay.KeepLast(g.server, time.Second, conn))}
		conn.Possess(d.knight)
		return d
	}
	killer = enter(knight{Model: "killer", Gold: 7, Aim: 9, Highlight: true})
	victim = enter(knight{Model: "victim", Gold: 3, Pos: spatial.Vec3{X: 100}})
	return killer, victim
}

// watchClip plays a clip on a client, and gives each frame's knights to f by model.
func (g *game) watchClip(t *testing.T, clip *replay.Clip, f func(client *replication.Client, knights map[string]knight)) replay.Info {
	t.Helper()
	player, client := must(replay.NewPlayer(bytes.NewReader(must(clip.Bytes())))), must(replication.NewClient(g.schema, replication.ClientConfig{}))
	for now := g.now; !player.Ended(); now = now.Add(tick) {
		client.Receive(now, player)
		knights := map[string]knight{}
		for r := range g.knights.Replicas(client) {
			state := replicatedKnight(r.AnyReplica)
			knights[state.Model] = state
		}
		f(client, knights)
	}
	check(t, player.Err())
	return player.Info()
}

func replicatedKnight(r replication.AnyReplica) knight { return *r.State().(*knight) }

func TestABufferKeepsOnlyItsLastSecond(t *testing.T) {
	g, killer, _ := duel()
	for range 2100 { // enough that the first frame of every actor comes in parts
		g.knights.Spawn(g.server, knight{Model: "far", Pos: spatial.Vec3{Y: 5000}})
	}
	g.step(1)
	everything := must(replay.KeepLast(g.server, time.Second, nil))
	for range 400 {
		k := killer.knight.Edit()
		k.Health, k.Pos.Y = int16(g.server.Frame()), float64(g.server.Frame()%50)
		g.step(1)
	}
	for buffer, replicas := range map[*replay.Buffer]int{killer.buffer: 2, everything: 2102} {
		clip, last := must(buffer.Clip()), g.server.Frame()-1
		killer.knight.Edit().Health, killer.knight.Edit().Pos.Y = int16(g.server.Frame()), float64(g.server.Frame()%50)
		g.step(1)
		info := g.watchClip(t, clip, func(client *replication.Client, knights map[string]knight) {
			want(t, knights["killer"].Health, int16(client.Frame()))
			want(t, knights["killer"].Pos.Y, float64(client.Frame()%50))
			want(t, client.Stats().Replicas, replicas)
		})
		want(t, info.LastFrame, last)
		want(t, info.Duration.Round(3*tick), time.Second.Round(3*tick))
	}
}

func TestAKillCamHoldsNothingThatItsReceiverCouldNotSee(t *testing.T) {
	g, killer, victim := duel()
	g.knights.Spawn(g.server, knight{Model: "ambusher", Pos: spatial.Vec3{X: -100}})
	g.knights.Spawn(g.server, knight{Model: "behind the victim", Pos: spatial.Vec3{X: 200}})
	g.step(100)
	check(t, g.announce.To(killer.conn, shout{Text: "for the killer"}))
	check(t, g.announce.To(victim.conn, shout{Text: "for the victim"}))
	check(t, g.announce.ToAll(g.server, shout{Text: "for all"}))
	check(t, g.taunt.ToAll(killer.knight, shout{Text: "ha"}))
	g.step(2)

	var heard []string
	g.watchClip(t, must(killer.buffer.ClipFor(victim.buffer)), func(client *replication.Client, knights map[string]knight) {
		k := knights["killer"]
		want(t, fmt.Sprint(len(knights), k.Model, k.Gold, k.Aim, k.Highlight, knights["victim"].Gold), fmt.Sprint(2, "killer", 0, 0, false, 3))
		for e := range client.Events() {
			if e.Kind == replication.EventCall {
				heard = append(heard, e.Args.(*shout).Text)
			}
		}
	})
	if got := fmt.Sprint(heard); got != "[for all ha]" && got != "[ha for all]" {
		t.Errorf("the clip has the calls %s", got)
	}
	// The killer's own clip shows that the secrets were there to leak.
	own, shared := must(must(killer.buffer.Clip()).Bytes()), must(must(killer.buffer.ClipFor(victim.buffer)).Bytes())
	want(t, holdsText(own, "ambusher"), true)
	want(t, holdsText(shared, "ambusher"), false)
}

// holdsText looks for a text at every bit of a file.
func holdsText(file []byte, text string) bool {
	for shift := range 8 {
		shifted := make([]byte, len(file)-1)
		for i := range shifted {
			shifted[i] = file[i]>>shift | file[i+1]<<(8-shift)
		}
		if bytes.Contains(shifted, []byte(text)) {
			return true
		}
	}
	return false
}

func TestAnActorIsInAKillCamWhileBothPlayersHaveIt(t *testing.T) {
	g, killer, victim := duel()
	walker := g.knights.Spawn(g.server, knight{Model: "walker", Pos: spatial.Vec3{X: 220}})
	guard := g.shields.Attach(walker.AnyActor, shield{})
	g.step(60)
	// The live clients say in which frames both had the walker, and where it was.
	inBoth := map[uint64]float64{}
	walkerOn := func(client *replication.Client) (x float64) {
		for r := range g.knights.Replicas(client) {
			if r.ID() == walker.ID() {
				x = replicatedKnight(r.AnyReplica).Pos.X
			}
		}
		return x
	}
	for _, x := range []float64{50, -120, 60, 220} {
		walker.Edit().Pos.X = x
		guard.Edit().Dents++
		for range 7 {
			g.step(1)
			if walkerOn(killer.client) != 0 && walkerOn(victim.client) != 0 {
				inBoth[g.server.Frame()-1] = walkerOn(victim.client)
			}
		}
	}
	if len(inBoth) < 14 || len(inBoth) > 26 {
		t.Fatalf("both had the walker in %d frames of 28", len(inBoth))
	}
	g.watchClip(t, must(killer.buffer.ClipFor(victim.buffer)), func(client *replication.Client, knights map[string]knight) {
		x, there := inBoth[client.Frame()]
		want(t, knights["walker"].Pos.X, x)
		want(t, client.Stats().Replicas, map[bool]int{false: 2, true: 4}[there])
	})
}

func TestAClipThatCannotBeCutSaysWhy(t *testing.T) {
	g, killer, victim := duel()
	_, err := killer.buffer.ClipFor(victim.buffer)
	wantError(t, err, "no whole frame")
	_, err = killer.buffer.ClipFor(must(replay.KeepLast(g.server, time.Second, nil)))
	wantError(t, err, "a buffer of its own")
	g.step(5)
	killer.conn.Kick("cheating")
	g.step(90)
	_, err = killer.buffer.ClipFor(victim.buffer)
	wantError(t, err, "no frame in common")
}

func ExampleBuffer_ClipFor() {
	g, killer, victim := duel()
	server := g.server
	buffers := map[*replication.Conn]*replay.Buffer{}
	for conn := range server.Conns() {
		buffer, err := replay.KeepLast(server, 5*time.Second, conn)
		if err != nil {
			server.Report(err)
		}
		buffers[conn] = buffer
	}
	g.step(300)

	clip, err := buffers[killer.conn].ClipFor(buffers[victim.conn])
	if err != nil {
		server.Report(err)
		return
	}
	fmt.Println(must(replay.NewPlayer(bytes.NewReader(must(clip.Bytes())))).Info().Duration.Round(time.Second))
	// Output: 5s
}
