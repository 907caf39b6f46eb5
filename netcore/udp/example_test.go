package udp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/repgraph/repgraph/netcore"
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

	for _, token := range []string{"open barley", "open sesame"} {
		config := udp.DialConfig{Token: token, ServerKey: listener.PublicKey()}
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
