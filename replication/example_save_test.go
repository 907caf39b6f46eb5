package replication_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func ExampleAutosave() {
	type Hero struct {
		Pos   spatial.Vec3 `rep:"position"`
		Gold  uint32       `rep:"to=owner"`
		Karma float64      `rep:"-"`          // saved, and never sent
		Think func()       `rep:"-" save:"-"` // neither
	}
	schema := replication.NewSchema("realm")
	heroes := replication.NewClass[Hero](schema, "Hero")
	folder, err := os.MkdirTemp("", "realm")
	check(err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "world.save")

	for range 3 { // runs of the game
		server, err := replication.NewServer(schema, replication.ServerConfig{Autosave: replication.Autosave{Path: path}})
		check(err)

		var calendar struct{ Day int }
		check(server.AddSaveData("calendar", &calendar))

		_, err = server.RestoreFile(path, replication.RestoreConfig{})
		if errors.Is(err, fs.ErrNotExist) {
			heroes.Spawn(server, Hero{}) // the first run builds the world
		} else {
			check(err)
		}

		server.OnJoin(func(c *replication.Conn) {
			if !c.Pawn().Alive() { // it is new here
				c.Possess(heroes.Spawn(server, Hero{}))
			}
		})

		calendar.Day++
		for hero := range heroes.All(server) {
			hero.Edit().Karma += 0.25
			fmt.Println("day", calendar.Day, "hero", hero.ID(), "karma", hero.Get().Karma)
		}
		server.Close()
	}
	// Output:
	// day 1 hero 1024 karma 0.25
	// day 2 hero 1024 karma 0.5
	// day 3 hero 1024 karma 0.75
}

func ExampleServer_Save() {
	type Hero struct{ Gold uint32 }
	schema := replication.NewSchema("realm")
	heroes := replication.NewClass[Hero](schema, "Hero")
	town, err := replication.NewServer(schema, replication.ServerConfig{ServerID: 1})
	check(err)
	dungeon, err := replication.NewServer(schema, replication.ServerConfig{ServerID: 2})
	check(err)
	hero := heroes.Spawn(town, Hero{Gold: 7})
	ref := hero.Ref()

	var parcel bytes.Buffer
	party := []replication.AnyActor{hero.AnyActor}
	_, err = town.Save(&parcel, replication.SaveConfig{Actors: slices.Values(party)})
	check(err)
	hero.Destroy()
	_, err = dungeon.Restore(&parcel, replication.RestoreConfig{})
	check(err)

	arrived, _ := ref.Actor(dungeon)
	fmt.Println(arrived.Get())
	// Output: {7}
}

func ExampleMigrate() {
	type oldHero struct {
		HP, Mana uint8
		Purse    float64
	}
	older := replication.NewSchema("realm")
	oldHeroes := replication.NewClass[oldHero](older, "Hero")
	server, err := replication.NewServer(older, replication.ServerConfig{})
	check(err)
	oldHeroes.Spawn(server, oldHero{HP: 90, Mana: 5, Purse: 2.5})
	var file bytes.Buffer
	_, err = server.Save(&file, replication.SaveConfig{})
	check(err)

	type Hero struct {
		Health uint16
		Cents  uint32
	}
	schema := replication.NewSchema("realm")
	heroes := replication.NewClass[Hero](schema, "Hero")
	schema.Rename("Hero.HP", "Health")
	schema.Drop("Hero.Mana")
	replication.Migrate(schema, "Hero", func(old struct{ Purse float64 }, hero *Hero) error {
		hero.Cents = uint32(old.Purse * 100)
		return nil
	})

	server, err = replication.NewServer(schema, replication.ServerConfig{})
	check(err)
	_, err = server.Restore(&file, replication.RestoreConfig{})
	check(err)
	for hero := range heroes.All(server) {
		fmt.Printf("%+v\n", hero.Get())
	}
	// Output: {Health:90 Cents:250}
}
