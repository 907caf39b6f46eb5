// Command wasmclient is a client for js/wasm. It dials each URL and token that
// it is given, sends the token as a packet, and prints what happens.
package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/websocket"
)

type player struct {
	token string
	done  bool
}

func (p *player) Connect(link netcore.Link, _ netcore.Peer) netcore.Receiver {
	link.Send([]byte(p.token))
	p.done = p.token == "leave"
	return p
}

func (p *player) Receive(packet []byte) { fmt.Printf("%s\n", packet) }

func (p *player) Closed(why netcore.Reason) {
	fmt.Println(why)
	p.done = true
}

func play(address, token string) {
	client, err := websocket.Dial(context.Background(), address, websocket.DialConfig{Token: token})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()
	for p := (&player{token: token}); !p.done; time.Sleep(time.Millisecond) {
		client.Flush()
		client.Poll(time.Now(), p)
	}
}

func main() {
	for pair := range slices.Chunk(os.Args[1:], 2) {
		play(pair[0], pair[1])
	}
}
