package replay_test

import (
	"fmt"
	"io"
	"log"

	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

func ExampleConfig_follow() {
	var ( // the game's own
		server *replication.Server
		conn   *replication.Conn
		file   io.Writer
	)
	recorder, err := replay.Record(server, file, replay.Config{Follow: conn})
	if err != nil {
		log.Fatal(err)
	}
	defer recorder.Close()
}

func ExamplePlayer_OnFrame() {
	var player *replay.Player // from NewPlayer
	if err := player.SetSpeed(0.25); err != nil {
		log.Fatal(err)
	}
	player.OnFrame(func() {
		fmt.Printf("%s\n", player.FrameData())
	})
}
