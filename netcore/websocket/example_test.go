package websocket_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/websocket"
)

func Example() {
	hook := func(_ context.Context, applicant netcore.Applicant) (string, error) {
		if applicant.Token != "open sesame" {
			return "", netcore.Reason{Code: netcore.Refused, Text: "wrong password"}
		}
		return "player-1", nil
	}
	listener, err := websocket.Listen("127.0.0.1:0", websocket.Config{Admission: netcore.Admission{Hook: hook}})
	if err != nil {
		log.Fatal(err)
	}
	defer listener.Close()

	for _, token := range []string{"open barley", "open sesame"} {
		config := websocket.DialConfig{Token: token}
		client, err := websocket.Dial(context.Background(), listener.Addr().String(), config)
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

func ExampleNewHandler() {
	mux, admission := http.NewServeMux(), netcore.Admission{AllowAnonymous: true}

	listener, err := websocket.NewHandler(websocket.Config{Admission: admission, Origins: []string{"https://game.example"}})
	if err != nil {
		log.Fatal(err)
	}
	mux.Handle("/play", listener)
	defer listener.Close()
	// Output:
}
