package replication

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/saving"
)

// ErrDamagedSave is the cause of the error for a save that is cut short or does not match its checksums.
var ErrDamagedSave = savefile.ErrDamaged

// RestoreConfig configures a restore. The zero value is a good one.
type RestoreConfig struct {
	_ [0]func()

	// MaxBytes is the size of the largest save that it reads. Zero means 1 GiB. The values may
	// take eight times that in memory or, with zero, about a thousand times the save's own size.
	MaxBytes int64
	// FirstID, if not zero, is about where the IDs of new actors begin. It is for a game that keeps
	// its own record of the IDs in use. Otherwise the server skips those that may have been.
	FirstID ID
}

func (c RestoreConfig) maxBytes() int64 { return cmp.Or(c.MaxBytes, savefile.DefaultMaxBytes) }

// Restore adds a saved world, or part of one, to the server's. Objects keep their IDs, so a
// server restores before its first spawn, unless the save is its own or that of another
// [ServerConfig.ServerID]. A whole world that is restored before the first frame also sets
// [Server.Frame] and [Server.Time].
//
// What the save has for an identity goes to its connection, at once or when it joins: see
// [Server.Absentees]. If Restore fails, it has changed nothing. It reads no further than the save.
func (s *Server) Restore(r io.Reader, config RestoreConfig) (SaveInfo, error) {
	file, err := savefile.Read(r, config.maxBytes())
	if err != nil {
		return SaveInfo{}, err
	}
	return s.saves.restore(file, "", config)
}

// RestoreFile is [Server.Restore] from a file. If there is none, the error is [io/fs.ErrNotExist].
// If it is damaged and [Autosave] has kept older ones, it restores the newest that is whole, and
// reports the damage as a fault. It notes the IDs in use beside the file, in path.ids.
func (s *Server) RestoreFile(path string, config RestoreConfig) (SaveInfo, error) {
	file, from, damage := readNewest(path, config.maxBytes())
	if file == nil {
		return SaveInfo{}, damage
	}
	info, err := s.saves.restore(file, path, config)
	if err != nil {
		return SaveInfo{}, errors.Join(damage, fmt.Errorf("%s: %w", from, err))
	}
	info.Path = from
	if damage != nil {
		s.Report(fmt.Errorf("restored the older %s: %w", from, damage))
	}
	return info, nil
}

// readNewest returns the first of a path's saves that is not damaged, if it can be read, and
// the errors of those that were tried in vain.
func readNewest(path string, maxBytes int64) (file *savefile.File, from string, errs error) {
	for _, from := range append([]string{path}, savefile.OlderPaths(path)...) {
		file, err := savefile.ReadFile(from, maxBytes)
		errs = errors.Join(errs, err)
		if !errors.Is(err, ErrDamagedSave) {
			return file, from, errs
		}
	}
	return nil, "", errs
}

// OnRestore has f called after each restore, with the actors that it has added, oldest first.
// It is the place to rebuild what the game keeps beside them.
func (s *Server) OnRestore(f func(actors []AnyActor)) {
	s.saves.onRestore = append(s.saves.onRestore, f)
}

// Placed returns the actor that is placed under a name, and whether the server knows the name. If
// it does and the actor is not alive, that was destroyed or torn off. After a restore, it tells
// which of the level data's actors are new, and should be given to [Class.Place].
func (s *Server) Placed(at Placement) (actor AnyActor, known bool) {
	site := s.world.Sites().Find(at.onWire().Key())
	if site == nil || site.Placement != at.onWire() {
		return AnyActor{}, false
	}
	return handleOf(site.Actor()), true
}

// restore takes the path whose lease is the save's, if it has one.
func (ss *saves) restore(file *savefile.File, path string, config RestoreConfig) (SaveInfo, error) {
	s := ss.server
	loaded, err := ss.load(file, config)
	if err != nil {
		return SaveInfo{}, err
	}
	var lease ID
	if path != "" {
		lease, err = savefile.ReadLease(path)
		s.Report(err)
	}
	through, err := ss.ids.After(s.world, &file.Header, lease, config.FirstID)
	if err != nil {
		return SaveInfo{}, err
	}

	ss.ids.Skip(s.world, &file.Header, through)
	if path != "" && through != 0 && config.FirstID == 0 {
		if err := savefile.ExtendLease(path, saving.LeaseFor(s.world.LastID())); err != nil {
			s.Report(fmt.Errorf("the IDs in use are not noted beside %s: %w", path, err))
		}
	}
	if file.Whole {
		ss.autosave.ownsWorld = true
		s.takeUpClock(file)
	}
	actors := newRestorer(s).restore(loaded)
	for _, hook := range ss.onRestore {
		s.log.Run("OnRestore", func() { hook(actors) })
	}
	return SaveInfo{Bytes: file.Size, Actors: len(actors), Subobjects: len(loaded.Objects) - len(actors), Frame: file.Frame, Time: file.Time}, nil
}

func (ss *saves) load(file *savefile.File, config RestoreConfig) (*saving.Loaded, error) {
	host, err := ss.host()
	if err != nil {
		return nil, err
	}
	budget := file.Budget()
	if config.MaxBytes != 0 {
		budget = exact.Budget(8 * min(config.MaxBytes, math.MaxInt64/8))
	}
	loaded, err := saving.Load(file, host, ss.server.catalog.Changes(), budget)
	if errors.Is(err, exact.ErrTooLarge) {
		err = fmt.Errorf("%w; if the save is sound, raise RestoreConfig.MaxBytes", err)
	}
	return loaded, err
}

// takeUpClock has the game's time go on from a save's, unless anyone has been told the time.
func (s *Server) takeUpClock(file *savefile.File) {
	if s.Frame() == 1 && s.roster.isEmpty() && s.recordings.IsEmpty() {
		s.world.SkipTo(file.Frame)
		s.clock = wire.GameClock{TickRate: s.TickRate(), Frame: file.Frame, Time: file.Time}
	}
}
