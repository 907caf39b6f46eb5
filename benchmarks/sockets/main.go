// Command sockets measures a server over real sockets, on loopback.
//
//	go run ./benchmarks/sockets hold --clients 1000 --duration 1m
//	go run ./benchmarks/sockets compare
//	go run ./benchmarks/sockets send --clients 4000
//	go run ./benchmarks/sockets search
//	go run ./benchmarks/sockets soak --duration 10m
//
// Progress goes to standard error, and the result to standard output as JSON.
// The exit status is 1 if the server did not hold up.
package main

import (
	"context"
	"encoding/json"
	"os"
	"os/signal"

	"github.com/alecthomas/kong"
)

type commandLine struct {
	Hold    holdCommand    `cmd:"" help:"Serve encrypted UDP clients in a second process, at 30 Hz."`
	Compare compareCommand `cmd:"" help:"Compare the server with a bare encrypted socket, and sending on two cores with one."`
	Send    sendCommand    `cmd:"" help:"Time only the sending, on one core and on two."`
	Search  searchCommand  `cmd:"" help:"Find the most clients that the server holds."`
	Soak    soakCommand    `cmd:"" help:"Run the demo's arena while clients come and go and the policy reloads."`
	Bots    botsCommand    `cmd:"" hidden:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	command := kong.Parse(new(commandLine), kong.BindTo(ctx, (*context.Context)(nil)))
	err := command.Run()
	stop()
	command.FatalIfErrorf(err)
}

func printJSON(result any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
