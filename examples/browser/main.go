// Command browser is a small game for the TypeScript client: walk among bots,
// watch them enter and leave at your cull circle, open chests and chat.
//
//	go run ./examples/browser
//
// The page's source is in web, and static holds its bundle, so no Node is needed.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/signal"
)

func main() {
	address := flag.String("address", "127.0.0.1:8080", "the loopback address to serve on")
	describe := flag.Bool("schema", false, `print the schema, for "repgraph schema"`)
	flag.Parse()
	var err error
	if *describe {
		err = json.NewEncoder(os.Stdout).Encode(schema)
	} else {
		err = run(*address)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(address string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	g, err := newGame()
	if err != nil {
		return err
	}
	s, err := listen(address)
	if err != nil {
		return fmt.Errorf("%w; choose another with -address", err)
	}
	fmt.Println("Play at", s.url())
	return serve(ctx, g, s)
}

// serve runs the game and its page until ctx ends.
func serve(ctx context.Context, g *game, s *site) error {
	web, served := s.webServer(), make(chan error)
	go func() { served <- web.Serve(s.tcp) }()
	err := errors.Join(g.server.Run(ctx, g.tick, s.transports...), web.Close())
	if why := <-served; !errors.Is(why, http.ErrServerClosed) {
		err = errors.Join(err, why)
	}
	return err
}
