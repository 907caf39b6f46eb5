package replication_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func autosavingTo(path string) replication.ServerConfig {
	return replication.ServerConfig{Autosave: replication.Autosave{Path: path, Every: time.Second}}
}

// stepAndWrite is step, with time for each frame's saves to be written. It is for a synctest bubble.
func (w *world) stepAndWrite(frames int) {
	for range frames {
		w.step(1)
		synctest.Wait()
	}
}

// goldIn returns that of the one chest in a file.
func goldIn(t *testing.T, path string) uint32 {
	t.Helper()
	file, err := os.ReadFile(path)
	must(t, err)
	w := newWorld(t, "")
	w.restore(file)
	for chest := range chests.All(w.server) {
		return chest.Get().Gold
	}
	t.Fatalf("%s has no chest", path)
	return 0
}

func filesBeside(path string) (names []string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestAutosaveKeepsTheLastFewAndSavesBeforeClientsAreSentAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "saves", "world")
		w := newWorldWith(t, game, autosavingTo(path))
		_, err := w.server.RestoreFile(path, replication.RestoreConfig{})
		want(t, "whether there is no file yet", errors.Is(err, fs.ErrNotExist), true)
		chest := chests.Spawn(w.server, Chest{})
		w.stepAndWrite(second / 2)
		for range 4 {
			chest.Edit().Gold++
			w.stepAndWrite(second)
		}
		w.join(here).conn.Possess(chest)
		w.server.OnLeave(func(c *replication.Conn, _ netcore.Reason) { c.Pawn().Destroy() })
		chest.Edit().Gold++
		w.server.Close()
		w.server.Close()

		want(t, "the files", filesBeside(path), []string{"world", "world.1", "world.2", "world.ids"})
		want(t, "their gold", []uint32{goldIn(t, path), goldIn(t, path+".1"), goldIn(t, path+".2")}, []uint32{5, 4, 3})
	})
}

func TestAutosaveNeverReplacesAWorldThatWasNotRestored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world")
	w := newWorldWith(t, game, autosavingTo(path))
	chests.Spawn(w.server, Chest{Gold: 9})
	w.server.Close()

	w.crash(autosavingTo(path))
	w.step(1)
	_ = w.wantFault("has not restored", "RestoreFile")
	w.server.Close()
	_ = w.wantFault("has not restored")
	want(t, "the gold", goldIn(t, path), 9)
}

func TestADamagedAutosaveGivesWayToTheOneBefore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world")
	w := newWorldWith(t, game, autosavingTo(path))
	ref := chests.Spawn(w.server, Chest{Gold: 1}).Ref()
	w.server.Close()
	w.crash(autosavingTo(path))
	_, err := w.server.RestoreFile(path, replication.RestoreConfig{})
	must(t, err)
	again(w, ref).Edit().Gold = 2
	w.server.Close()
	must(t, os.Truncate(path, 100))

	w.crash(replication.ServerConfig{})
	info, err := w.server.RestoreFile(path, replication.RestoreConfig{})

	must(t, err)
	want(t, "whether the fault is of damage", errors.Is(w.wantFault("world.1", "ends at byte 100"), replication.ErrDamagedSave), true)
	want(t, "the file", info.Path, path+".1")
	want(t, "the gold", again(w, ref).Get().Gold, 1)
}

func TestAnAutosaveThatFailsIsAFaultAndIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		obstacle := filepath.Join(t.TempDir(), "saves")
		path := filepath.Join(obstacle, "world")
		must(t, os.WriteFile(obstacle, nil, 0o600))
		w := newWorldWith(t, game, autosavingTo(path))
		chests.Spawn(w.server, Chest{Gold: 3})
		w.stepAndWrite(second * 3 / 2)
		_ = w.wantFault("the save to " + path + " failed")

		must(t, os.Remove(obstacle))
		w.stepAndWrite(second)
		want(t, "the gold", goldIn(t, path), 3)
	})
}

func TestSavesToOneFileAreWrittenInTheOrderBegun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world")
	w := newWorld(t, "")
	chest := chests.Spawn(w.server, Chest{Gold: 1})
	w.server.StartSaveFile(path, replication.SaveConfig{}, nil)
	chest.Edit().Gold = 2
	_, err := w.server.SaveFile(path, replication.SaveConfig{})
	must(t, err)
	w.server.Close()
	want(t, "the gold", goldIn(t, path), 2)
}
