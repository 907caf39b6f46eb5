// Compression wraps both ends of a link in a packet transform that deflates
// each packet. The same two lines wrap any transport.
//
// A packet's size shows through encryption. Do not compress a secret together
// with text that another player chooses.
package main

import (
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
)

func main() {
	network := memory.NewNetwork(1)
	dialled, err := network.Dial(memory.DialConfig{Tap: func(_ memory.Direction, packet []byte) {
		fmt.Println("the wire carried under 100 bytes:", len(packet) < 100)
	}})
	if err != nil {
		log.Fatal(err)
	}

	shared := newDeflater()
	deflate := func() netcore.Transform { return shared }
	server := netcore.NewTransformer(network, deflate)
	client := netcore.NewTransformer(dialled, deflate)
	defer server.Close()
	defer client.Close()

	server.Poll(time.Now(), peer{greeting: strings.Repeat("grass grass tree ", 60)})
	server.Flush()
	client.Poll(time.Now(), peer{})
}

// A peer sends its greeting, if it has one, and reports what it hears.
type peer struct{ greeting string }

func (p peer) Connect(link netcore.Link, _ netcore.Peer) netcore.Receiver {
	if p.greeting != "" {
		link.Send([]byte(p.greeting))
	}
	return p
}

func (peer) Receive(packet []byte) { fmt.Println("the client got", len(packet), "bytes") }

func (peer) Closed(why netcore.Reason) { fmt.Println("closed:", why) }
