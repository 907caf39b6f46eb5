package service

import (
	"fmt"
	"strconv"

	"github.com/repgraph/repgraph/graph"
)

// gameNames has the inspector show the IDs that the game gave, and not the graph's handles.
type gameNames struct{ world *world }

func (n gameNames) ActorID(a graph.Actor) string { return strconv.FormatUint(n.world.idOf(a), 10) }

func (n gameNames) FindActor(id string) graph.Actor {
	number, err := strconv.ParseUint(id, 10, 64)
	if err != nil {
		return graph.Actor{}
	}
	return n.world.actors[number]
}

func (n gameNames) ConnName(c graph.Conn) string {
	return fmt.Sprint("connection ", n.world.byIndex[c.Index].id)
}
