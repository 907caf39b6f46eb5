package replication

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication/internal/saving"
	"github.com/repgraph/repgraph/spatial"
)

// SaveConfig says what a save holds. The zero value is the whole world.
type SaveConfig struct {
	_ [0]func()

	// Actors, if set, makes the save a part of the world: those actors with their subobjects, and
	// the players whose pawns they are. It has none of the game's data, and is taken at once.
	Actors iter.Seq[AnyActor]
	// Destroyed, if set, chooses the placed actors whose destruction such a part holds. It is
	// given where each was placed.
	Destroyed func(at Placement, position spatial.Vec3) bool
}

// SaveInfo tells of a save that was written or restored.
type SaveInfo struct {
	_ struct{}

	// Path is its file's, if it has one.
	Path               string
	Bytes              int64
	Actors, Subobjects int
	// Frame and Time are the server's when it was taken.
	Frame uint64
	Time  time.Duration
}

// Save writes the world as it now stands, and returns when that is done. A save holds the exact
// value of every field that is not tagged save:"-", with all that the server has been told of
// the actors and of players that have an identity. It holds secrets, so keep it from clients.
func (s *Server) Save(w io.Writer, config SaveConfig) (SaveInfo, error) {
	return s.saves.run(destination{writer: w}, config)
}

// SaveFile is [Server.Save] to a file. Whatever happens, that is left a whole save: the new
// one, synced to the disk, or the one before.
func (s *Server) SaveFile(path string, config SaveConfig) (SaveInfo, error) {
	return s.saves.run(destination{path: path}, config)
}

// StartSave is [Server.Save] that does not hold up the game. It saves the world as it now stands,
// over the next hundred frames at most, and then writes to w from another goroutine. A later Send
// or [Server.Close] calls done. If that is nil, a failure is a fault.
//
// Meanwhile, an actor is copied just before it changes. So call [Actor.Edit] before each
// write, even to a field that does not replicate.
func (s *Server) StartSave(w io.Writer, config SaveConfig, done func(SaveInfo, error)) {
	s.saves.start(destination{writer: w}, config, done)
}

// StartSaveFile is [Server.StartSave] to a file, as by [Server.SaveFile]. Saves to one
// path are written in the order in which they began.
func (s *Server) StartSaveFile(path string, config SaveConfig, done func(SaveInfo, error)) {
	s.saves.start(destination{path: path}, config, done)
}

// AddSaveData has each save of the whole world hold the value that a pointer leads to, and a
// restore set it. It is saved as a class's struct is, and may change as one may.
func (s *Server) AddSaveData(name string, pointer any) error {
	value, data := reflect.ValueOf(pointer), s.saves.data
	at, taken := slices.BinarySearchFunc(data, name, func(d saving.Datum, name string) int { return strings.Compare(d.Name, name) })
	var codec *exact.Codec
	var err error
	switch {
	case value.Kind() != reflect.Pointer || value.IsNil():
		err = fmt.Errorf("it is a %T; give a pointer to the game's variable", pointer)
	case taken || name == "" || slices.ContainsFunc(s.catalog.Classes, func(c *schema.Class) bool { return c.Name == name }):
		err = errors.New("its name is empty, or is that of other data or of a class; give it its own")
	default:
		codec, err = exact.Compile(value.Type().Elem())
	}
	if err != nil {
		return fmt.Errorf("AddSaveData %q: %w", name, err)
	}
	s.saves.data = slices.Insert(data, at, saving.Datum{Name: name, Codec: codec, Value: value.Elem()})
	return nil
}

// OnSave has f called just before each save is taken, to bring the actors and the data of
// [Server.AddSaveData] up to date. If it returns an error or panics, that save fails.
func (s *Server) OnSave(f func() error) { s.saves.onSave = append(s.saves.onSave, f) }
