package replication_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func TestOrderOfDeclarationDoesNotMatter(t *testing.T) {
	ours, theirs := replication.NewSchema("game"), replication.NewSchema("game")
	serverChests := replication.NewClass[Chest](ours, "Chest")
	replication.NewClass[Door](ours, "Door")
	serverNews := replication.NewCall[Note](ours, "News", replication.Reliable)
	replication.NewCommand[Move](ours, "Move", replication.Unreliable)
	replication.NewCommand[Move](theirs, "Move", replication.Unreliable)
	replication.NewCall[Note](theirs, "News", replication.Reliable)
	replication.NewClass[Door](theirs, "Door")
	replication.NewClass[Chest](theirs, "Chest")

	w := newWorldWith(t, ours, replication.ServerConfig{})
	client := w.newClientOf(theirs, replication.ClientConfig{}).join(here)
	chest := serverChests.Spawn(w.server, Chest{Gold: 1})
	must(t, serverNews.ToAll(w.server, Note{}))
	w.settle()

	client.wantEvents("enter Chest", "call News")
	wantInSync(client, chest)
}

func TestEverySchemaMistakeIsNamedAtStartUp(t *testing.T) {
	type unsendable struct{ Done chan bool }
	type misspelt struct {
		Pos spatial.Vec3 `rep:"posiiton"`
	}
	schema := replication.NewSchema("game")
	replication.NewClass[unsendable](schema, "Job")
	replication.NewClass[misspelt](schema, "Rock")
	replication.NewClass[Door](schema, "Door", replication.Defaults(Chest{}))
	replication.NewClass[Chest](schema, "Door")
	replication.NewClass[Chest](schema, "")
	replication.NewClass[int](schema, "Number")
	replication.NewCall[Lamp](schema, "Whisper", replication.Reliable)
	replication.NewCommand[Move](schema, "Move", 7)

	_, serverErr := replication.NewServer(schema, replication.ServerConfig{})
	_, clientErr := replication.NewClient(schema, replication.ClientConfig{})
	_, jsonErr := json.Marshal(schema)

	for _, err := range []error{serverErr, clientErr, jsonErr} {
		wantError(t, err, `class "Job"`, "Done", `class "Rock"`, `did you mean "position"?`, "its defaults are a", "declared twice",
			"its name is empty", `class "Number"`, `call "Whisper": field Code`, `call "Move"`)
	}
}

func TestBadConfigurationIsNamed(t *testing.T) {
	for word, config := range map[string]replication.ServerConfig{
		"ServerID":  {ServerID: 1024},
		"tick_rate": {TickRate: 60},
		"negative":  {Workers: -1},
		"Dragon":    {Policy: parsePolicy(t, "classes: {Dragon: {}}")},
		"unused":    {Policy: policy.Default(), Driver: &Broadcast{}},
		"no map":    {Setup: func(*graph.Graph) error { return errors.New("no map") }},
	} {
		_, err := replication.NewServer(game, config)
		wantError(t, err, word)
	}
	_, err := replication.NewClient(game, replication.ClientConfig{TimeLimit: -1})
	wantError(t, err, "negative")
	_, err = replication.NewClient(nil, replication.ClientConfig{})
	wantError(t, err, "NewSchema")
}

func TestClassOrCallOfAnotherSchemaIsReported(t *testing.T) {
	w := newWorldWith(t, replication.NewSchema("empty"), replication.ServerConfig{})
	client := w.join(here)

	want(t, "the chest is alive", chests.Spawn(w.server, Chest{}).Alive(), false)
	_ = w.wantFault(`class "Chest" is not in schema "empty"`)
	moves.Handle(w.server, func(*replication.Conn, Move) {})
	_ = w.wantFault(`call "Move" is not in schema "empty"`)
	wantError(t, news.ToAll(w.server, Note{}), "News")
	wantError(t, moves.Send(client.Client, Move{}), "Move")
}

func TestDescriptionCarriesTheHashOfTheRestOfIt(t *testing.T) {
	description, err := json.Marshal(game)
	must(t, err)
	first, rest, _ := strings.Cut(string(description), ",")

	sum := sha256.Sum256([]byte("{" + rest))

	want(t, "the first key", first, fmt.Sprintf(`{"hash":"%x"`, sum[:16]))
}
