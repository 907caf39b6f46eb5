package loadtest_test

import (
	"math"
	"time"

	"github.com/repgraph/repgraph/loadtest"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type Runner struct {
	Pos spatial.Vec3 `rep:"position"`
	Yaw float64      `rep:"angle"`
}

type Steer struct {
	Turn float64 `rep:"step=0.001,min=0,max=1"`
}

type Chat struct {
	Text string `rep:"max=20"`
	Aim  struct{ X, Y uint8 }
	Sent time.Time
}

var (
	schema  = replication.NewSchema("race")
	runners = replication.NewClass[Runner](schema, "Runner")
	steer   = replication.NewInput[Steer](schema, "Steer")
	chat    = replication.NewCommand[Chat](schema, "Chat", replication.Reliable)
	wave    = replication.NewActorCommand[Chat](runners, "Wave", replication.Reliable)
)

// A race is a game whose players circle in parties of 25, which cannot see each other.
type race struct {
	server          *replication.Server
	joined          int
	chats           []Chat
	waved, steering map[*replication.Conn]bool
}

func newRace() *race {
	r := &race{
		server: must(replication.NewServer(schema, replication.ServerConfig{})),
		waved:  map[*replication.Conn]bool{}, steering: map[*replication.Conn]bool{},
	}
	r.server.OnJoin(func(conn *replication.Conn) {
		centre := spatial.Vec3{X: float64(r.joined / 25 * 1000)}
		conn.Data = centre
		conn.Possess(runners.Spawn(r.server, Runner{Pos: centre, Yaw: float64(r.joined)}))
		r.joined++
	})
	chat.Handle(r.server, func(_ *replication.Conn, c Chat) { r.chats = append(r.chats, c) })
	wave.Handle(r.server, func(conn *replication.Conn, _ replication.Actor[Runner], _ Chat) { r.waved[conn] = true })
	return r
}

func (r *race) tick() {
	for conn := range r.server.Conns() {
		turn, runner := steer.Of(conn).Value.Turn, runners.Pawn(conn).Edit()
		if turn > 0 {
			r.steering[conn] = true
		}
		runner.Yaw += turn
		sin, cos := math.Sincos(runner.Yaw)
		runner.Pos = conn.Data.(spatial.Vec3).Add(spatial.Vec3{X: cos, Y: sin}.Scale(50))
	}
}

func script(text string) *loadtest.Script {
	return must(loadtest.ParseScript("bots.txt", []byte(text)))
}

const steering = `every 1s Steer {"Turn": random(0.005, 0.01)}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
