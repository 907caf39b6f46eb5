package udp_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"log"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/token"
	"github.com/repgraph/repgraph/netcore/udp"
)

func Example() {
	hook := func(_ context.Context, applicant netcore.Applicant) (string, error) {
		if applicant.Token != "open sesame" {
			return "", netcore.Reason{Code: netcore.Refused, Text: "wrong password"}
		}
		return "player-1", nil
	}
	listener, err := udp.Listen("127.0.0.1:0", udp.Config{Admission: netcore.Admission{Hook: hook}})
	if err != nil {
		log.Fatal(err)
	}
	defer listener.Close()

	for _, password := range []string{"open barley", "open sesame"} {
		config := udp.DialConfig{Token: password, ServerKey: listener.PublicKey()}
		client, err := udp.Dial(context.Background(), listener.Addr().String(), config)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println("admitted")
		client.Close()
	}
	// Output:
	// refused: wrong password
	// admitted
}

func ExampleDial() {
	ctx, seed := context.Background(), uint64(1)

	listener, err := udp.Listen("127.0.0.1:7777", udp.Config{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := udp.Dial(ctx, "127.0.0.1:7777", udp.DialConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer listener.Close()

	bad := netcore.Conditions{Loss: 0.2, Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond}
	conditioned, err := netcore.NewConditioner(client, bad, seed)
	if err != nil {
		log.Fatal(err)
	}
	defer conditioned.Close()
}

func Example_tickets() {
	ctx, serverKey := context.Background(), udp.GenerateKey()
	serverPublicKey := serverKey.Public()
	matchmakerPublicKey, matchmakerPrivateKey, _ := ed25519.GenerateKey(nil)

	// The server:
	hook, err := token.Hook("match-42", matchmakerPublicKey)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := udp.Listen("127.0.0.1:7777", udp.Config{Key: serverKey, Admission: netcore.Admission{Hook: hook}})
	if err != nil {
		log.Fatal(err)
	}

	// The matchmaker:
	ticket, err := token.Issue(matchmakerPrivateKey, token.Claims{
		Identity: "player-1", Audience: "match-42", Expires: time.Now().Add(time.Minute),
	})
	if err != nil {
		log.Fatal(err)
	}

	// The client:
	client, err := udp.Dial(ctx, "127.0.0.1:7777", udp.DialConfig{Token: ticket, ServerKey: serverPublicKey})
	if err != nil {
		log.Fatal(err)
	}
	client.Close()
	listener.Close()
}
