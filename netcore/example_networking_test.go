package netcore_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/netcore/webtransport"
)

func ExampleReason() {
	ctx, sessions := context.Background(), map[string]string{"s3cret": "player-1"}

	hook := func(_ context.Context, applicant netcore.Applicant) (string, error) {
		player, ok := sessions[applicant.Token]
		if !ok {
			return "", netcore.Reason{Code: netcore.Refused, Text: "please log in again"}
		}
		return player, nil
	}
	admission := netcore.Admission{Hook: hook, MaxConnections: 200, HookTimeout: 2 * time.Second}
	listener, err := udp.Listen("127.0.0.1:0", udp.Config{Admission: admission})
	check(err)
	defer listener.Close()
	address, ticket, key := listener.Addr().String(), "expired", listener.PublicKey()

	client, err := udp.Dial(ctx, address, udp.DialConfig{Token: ticket, ServerKey: key})
	if reason, ok := errors.AsType[netcore.Reason](err); ok {
		fmt.Println("the server said:", reason.Text)
	}
	if err == nil {
		client.Close()
	}

	counts := listener.Rejections()
	fmt.Println("clients refused:", counts[netcore.CauseRefused])
	// Output:
	// the server said: please log in again
	// clients refused: 1
}

func Example_selfSignedCertificate() {
	ctx, ticket := context.Background(), ""
	listener, err := webtransport.Listen("127.0.0.1:0", webtransport.Config{})
	check(err)
	defer listener.Close()
	address := listener.Addr().String()

	hash := listener.CertificateHash() // on the server, for each client
	client, err := webtransport.Dial(ctx, address, webtransport.DialConfig{Token: ticket, CertificateHash: hash})
	check(err)
	client.Close()
	// Output:
}

func Example_behindAProxy() {
	admission := netcore.Admission{AllowAnonymous: true}

	listener, err := websocket.Listen("127.0.0.1:7778", websocket.Config{
		Admission:      admission,
		TrustedProxies: []string{"127.0.0.1", "10.0.0.0/8"},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer listener.Close()
}

func ExampleConditions() {
	seed := uint64(1)

	network := memory.NewNetwork(seed) // the server's transport
	client, err := network.Dial(memory.DialConfig{Identity: "player-1", Conditions: netcore.Conditions{Loss: 0.1}})
	check(err)
	check(errors.Join(client.Close(), network.Close()))
	// Output:
}
