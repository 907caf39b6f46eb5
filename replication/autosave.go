package replication

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/replication/internal/saving"
)

// Autosave has a server keep its world in a file, as by [Server.StartSaveFile], at intervals and
// as it closes. A save that fails is a fault, and leaves the files as they were.
//
// It never replaces a world that it has not seen. If the file is there, the server must first
// be given it, with [Server.RestoreFile]; until then each autosave is a fault.
type Autosave struct {
	_ [0]func()

	// Path is the newest save's. Older ones are Path.1, Path.2 and so on.
	Path string
	// Every is the time from one save to the next. Zero means a minute.
	Every time.Duration
	// Keep is how many saves there are, with the newest. Zero means 3.
	Keep int
}

// An autosaver is the state of a server's [Autosave].
type autosaver struct {
	Autosave
	due       time.Duration // zero before the first frame
	writing   bool
	ownsWorld bool // the server has restored a world, or found no file
	closed    bool
	lastErr   error // of the save that was made at the close
}

func (ss *saves) setUpAutosave() error {
	config := ss.server.config.Autosave
	switch {
	case config.Every < 0 || config.Keep < 0 || config.Keep > savefile.MaxKept:
		return fmt.Errorf("replication: Autosave has a time or a count out of range; use zero for its default, and keep at most %d", savefile.MaxKept)
	case config.Path == "" && (config.Every != 0 || config.Keep != 0):
		return errors.New("replication: Autosave has no Path")
	case config.Path == "":
		return nil
	}
	if _, err := ss.host(); err != nil {
		return fmt.Errorf("replication: Autosave: %w", err)
	}
	config.Every, config.Keep = cmp.Or(config.Every, time.Minute), cmp.Or(config.Keep, 3)
	ss.autosave.Autosave = config
	return nil
}

// claim returns an error if a save would replace a world that the server has not seen.
func (a *autosaver) claim() error {
	if a.ownsWorld {
		return nil
	}
	if _, err := os.Stat(a.Path); err != nil {
		a.ownsWorld = true // there is no world to lose, and any later one is this server's
		return nil
	}
	return fmt.Errorf("autosave is held back, as %s has a world that this server has not restored; call RestoreFile, or move the file away", a.Path)
}

func (ss *saves) autosaveTo() destination {
	a := &ss.autosave
	return destination{path: a.Path, older: a.Keep - 1, lease: saving.LeaseFor(ss.server.world.LastID())}
}

func (ss *saves) autosaveIfDue() {
	a, now := &ss.autosave, ss.server.time.now
	if a.Path == "" || a.closed || a.writing || now < a.due {
		return
	}
	isFirstFrame := a.due == 0
	a.due = now + a.Every
	if err := a.claim(); err != nil || isFirstFrame {
		ss.server.Report(err)
		return
	}
	a.writing = true
	ss.start(ss.autosaveTo(), SaveConfig{}, func(_ SaveInfo, err error) {
		a.writing = false
		ss.server.Report(err)
	})
}

// close comes before the clients are sent away, since the game may then destroy their actors.
func (ss *saves) close() {
	ss.finish()
	a := &ss.autosave
	if a.Path == "" || a.closed {
		return
	}
	a.closed, a.lastErr = true, a.claim()
	if a.lastErr == nil {
		_, a.lastErr = ss.run(ss.autosaveTo(), SaveConfig{})
	}
	ss.server.Report(a.lastErr)
}
