// Graphonly uses the graph, its nodes and a policy under a server with its own
// JSON messages. A ferry sails away from a tug and past a buoy, and what each
// ship's player is sent is printed.
package main

import (
	_ "embed"
	"errors"
	"io"
	"log"
	"os"

	"github.com/repgraph/repgraph/policy"
)

//go:embed policy.yaml
var rules []byte

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	p, err := policy.Parse("policy.yaml", rules)
	if err != nil {
		return err
	}
	g, err := p.Build()
	if err != nil {
		return err
	}
	g.SetWorkers(1) // here the players share one stream
	s := newServer(g)

	ferry, err1 := s.spawn("Ship", "ferry", 0)
	tug, err2 := s.spawn("Ship", "tug", 10)
	_, err3 := s.spawn("Buoy", "buoy", 100)
	fog, err4 := s.spawn("Weather", "fog", 5000)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return err
	}
	if err := errors.Join(s.join(ferry, out), s.join(tug, out), s.step()); err != nil {
		return err
	}
	for _, x := range []float64{45, 90, 135} {
		if err := errors.Join(s.move(ferry, x), s.step()); err != nil {
			return err
		}
	}
	return errors.Join(s.destroy(fog), s.step())
}
