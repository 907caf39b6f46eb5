package inspect_test

import (
	"context"
	"log"
	"net/http"
	"os"
	"sync"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/inspect"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

func Example() {
	ctx, schema := context.Background(), replication.NewSchema("arena")

	logger := zerolog.New(os.Stderr).With().Timestamp().Logger()
	server, err := replication.NewServer(schema, replication.ServerConfig{Logger: logger})
	if err != nil {
		log.Fatal(err)
	}

	handler, err := inspect.New(inspect.Config{})
	if err != nil {
		log.Fatal(err)
	}
	if err := handler.AddServer("arena", server); err != nil {
		log.Fatal(err)
	}
	http.Handle("/debug/", http.StripPrefix("/debug", handler))
	go func() { log.Print(http.ListenAndServe("127.0.0.1:7070", nil)) }()
	log.Print("The inspector is at ", handler.Link("http://127.0.0.1:7070/debug/"))

	go func() { log.Print(server.WatchPolicy(ctx, "game.yaml")) }()

	log.Print(server.Run(ctx, nil))
}

func Example_otherMachines() {
	handler, err := inspect.New(inspect.Config{
		Token: os.Getenv("INSPECT_TOKEN"), // at least 16 bytes
		Hosts: []string{"game.example"},
	})
	if err != nil {
		log.Fatal(err)
	}
	log.Print(http.ListenAndServeTLS(":7070", "cert.pem", "key.pem", handler))
}

func Example_newPolicy() {
	server, err := replication.NewServer(replication.NewSchema("arena"), replication.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	newPolicy := policy.Default()

	server.Do(func() {
		if err := server.SetPolicy(newPolicy); err != nil {
			log.Print(err)
		}
	})
}

func ExampleHandler_AddGraph() {
	handler, _ := inspect.New(inspect.Config{})
	g, _ := graph.New(graph.Config{})

	var stepping sync.Mutex // the game holds it for each of its frames
	err := handler.AddGraph("lobby", g, func(visit func()) {
		stepping.Lock()
		defer stepping.Unlock()
		visit()
	})
	if err != nil {
		log.Fatal(err)
	}
	defer handler.Remove("lobby")
	// Output:
}
