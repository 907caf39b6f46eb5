package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

type searchCommand struct {
	From     int           `default:"1000" help:"The number of clients to try first."`
	Duration time.Duration `default:"10s" help:"How long to measure each number."`
}

func (c searchCommand) Validate() error { return holdCommand{c.From, c.Duration}.Validate() }

func (c searchCommand) Run(ctx context.Context) error {
	var trials []holdReport
	most, err := search(c.From, func(clients int) (bool, error) {
		r, err := holdCommand{clients, c.Duration}.measure(ctx, newGameServer, 0)
		if err != nil {
			return false, err
		}
		r.Samples = nil
		trials = append(trials, r)
		fmt.Fprintf(os.Stderr, "%d clients: %s (the server used %.2f cores, and the bots %.2f)\n", clients, cmp.Or(r.Shortfall, "held"), r.Cores, r.Bots.Cores)
		return r.Shortfall == "", nil
	})
	if err == nil && most == 0 {
		err = errors.New("the server held no clients")
	}
	return errors.Join(err, printJSON(map[string]any{"most_clients": most, "trials": trials}))
}

// search doubles a number until it is not held, and then closes in on the most
// that is, to within a twentieth.
func search(first int, holds func(int) (bool, error)) (most int, err error) {
	tooMany := maxClients + 1
	for next := first; tooMany-most > max(most/20, 1); next = min(2*next, (most+tooMany)/2) {
		switch held, err := holds(next); {
		case err != nil:
			return most, err
		case held:
			most = next
		default:
			tooMany = next
		}
	}
	return most, nil
}
