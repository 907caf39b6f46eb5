package main

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A message is this game's own wire format: one line of JSON for each frame in
// which a player has news.
type message struct {
	To      string      `json:"to"`
	Frame   graph.Frame `json:"frame"`
	Leaves  []string    `json:"leave,omitempty"`
	Enters  []*thing    `json:"enter,omitempty"`
	Updates []*thing    `json:"update,omitempty"`
}

// A thing is an actor's state, of which the graph knows only the position.
type thing struct {
	Name string  `json:"name"`
	X    float64 `json:"x"`
}

type player struct {
	name   string
	stream *json.Encoder
	// names remembers what each channel stands for, as an actor that leaves may
	// be gone already.
	names map[graph.Channel]string
	err   error
}

// A server keeps the state and writes the messages. The graph says who gets what.
type server struct {
	graph   *graph.Graph
	things  map[graph.Actor]*thing
	players map[graph.Conn]*player
}

func newServer(g *graph.Graph) *server {
	return &server{g, map[graph.Actor]*thing{}, map[graph.Conn]*player{}}
}

func (s *server) spawn(class, name string, x float64) (graph.Actor, error) {
	a, err := s.graph.Spawn(class, spatial.Vec3{X: x})
	if err == nil {
		s.things[a] = &thing{name, x}
	}
	return a, err
}

func (s *server) move(a graph.Actor, x float64) error {
	err := s.graph.Move(a, spatial.Vec3{X: x})
	if err == nil {
		s.things[a].X = x
	}
	return err
}

func (s *server) destroy(a graph.Actor) error {
	delete(s.things, a)
	return s.graph.Destroy(a)
}

// join adds a player, who sees from a ship.
func (s *server) join(ship graph.Actor, stream io.Writer) error {
	conn, err := s.graph.Connect(graph.ConnConfig{})
	if err != nil {
		return err
	}
	s.players[conn] = &player{name: s.things[ship].Name, stream: json.NewEncoder(stream), names: map[graph.Channel]string{}}
	return s.graph.SetPawn(conn, ship)
}

// step plans a frame and sends it.
func (s *server) step() (err error) {
	s.graph.Step(s.send)
	for _, p := range s.players {
		err = errors.Join(err, p.err)
	}
	return err
}

// send may run for several players at once, so it writes only to its own.
func (s *server) send(plan *graph.Plan) {
	p := s.players[plan.Conn]
	m := message{To: p.name, Frame: plan.Frame}
	for _, leave := range plan.Leaves {
		m.Leaves = append(m.Leaves, p.names[leave.Channel])
	}
	for _, enter := range plan.Enters {
		p.names[enter.Channel] = s.things[enter.Actor].Name
		m.Enters = append(m.Enters, s.things[enter.Actor])
	}
	for _, update := range plan.Updates {
		m.Updates = append(m.Updates, s.things[update.Actor])
	}
	if len(m.Leaves)+len(m.Enters)+len(m.Updates) > 0 {
		p.err = p.stream.Encode(m)
	}
}
