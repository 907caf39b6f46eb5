package sim

import (
	"bytes"
	"slices"

	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

// A spreadSave is one that the server takes over several frames, while the game goes on.
type spreadSave struct {
	atOnce []byte // the save of the same moment
	file   bytes.Buffer
	err    error
	until  uint64
}

func saveActions() []action {
	return []action{
		{"save", Saves, 1, (*run).saveWorld},
		{"save a part", Saves, 1, (*run).savePart},
	}
}

func (r *run) saveOf(server *replication.Server, config replication.SaveConfig) []byte {
	var file bytes.Buffer
	_, err := server.Save(&file, config)
	r.must(err)
	return file.Bytes()
}

// saveWorld saves in the middle of a frame, both at once and over the frames to come.
func (r *run) saveWorld(*actor, *session) bool {
	if r.spreadSave != nil {
		return false
	}
	r.log("the world is saved")
	s := &spreadSave{atOnce: r.saveOf(r.server, replication.SaveConfig{}), until: r.frame + uint64(r.between(1, 30))}
	r.spreadSave = s
	r.server.Tools(introspect.Key{}).SetSaveTurn(r.between(1, 3))
	r.server.StartSave(&s.file, replication.SaveConfig{}, func(_ replication.SaveInfo, err error) { s.err = err })
	r.restoreWorld(r.spareServer(), s.atOnce, 0)
	return true
}

// finishSave ends the spread save, if there is one.
func (r *run) finishSave() {
	s := r.spreadSave
	if s == nil {
		return
	}
	r.spreadSave = nil
	r.server.Tools(introspect.Key{}).FinishSaves()
	r.must(s.err)
	r.wantSameSave(s.atOnce, s.file.Bytes(), "a save that was spread over frames")
	r.reach("spread save compared")
}

func (r *run) savePart(*actor, *session) bool {
	chosen := slices.DeleteFunc(r.living(), func(*actor) bool { return r.flip() })
	var handles []replication.AnyActor
	for _, a := range chosen {
		handles = append(handles, a.handle)
	}
	r.log("%v are saved", chosen)
	file, server := r.saveOf(r.server, replication.SaveConfig{Actors: slices.Values(handles)}), r.spareServer()
	_, err := server.Restore(bytes.NewReader(file), replication.RestoreConfig{})
	r.must(err)
	r.checkRestored(server, chosen, false)
	return true
}

func (r *run) living() []*actor {
	return slices.DeleteFunc(slices.Clone(r.actors), func(a *actor) bool { return a.doomed })
}

// spareServer returns an empty one like the run's, which is never stepped.
func (r *run) spareServer() *replication.Server {
	server, err := replication.NewServer(r.schema, r.serverConfig)
	r.must(err)
	server.OnFault(r.onFault)
	return server
}

// restoreWorld checks that an empty server gets the game's objects from a save, and saves them to the same bytes.
func (r *run) restoreWorld(server *replication.Server, file []byte, firstID replication.ID) {
	_, err := server.Restore(bytes.NewReader(file), replication.RestoreConfig{FirstID: firstID})
	r.must(err)
	r.checkRestored(server, r.living(), true)
	r.wantSameSave(file, r.saveOf(server, replication.SaveConfig{}), "the save of the restored world")
}

// checkRestored checks that a server has just these actors, with their exact states. In a
// part, a rider that lacks its carrier has another position.
func (r *run) checkRestored(server *replication.Server, actors []*actor, whole bool) {
	count := 0
	for _, a := range actors {
		for _, o := range a.objects() {
			count++
			restored, ok := server.Actor(o.id)
			if !ok || restored.Class() != o.class.name {
				r.fail(convergence, "%v is not restored", o)
			}
			gotOff := !whole && o.parent == nil && a.carrier != nil && !slices.Contains(actors, a.carrier)
			if !gotOff && fingerprint(o.class.edit(restored), 0) != fingerprint(o.state, 0) {
				r.fail(noTornState, "%v is restored with another state", o)
			}
		}
	}
	if got := server.Stats().Objects; got != count {
		r.fail(convergence, "%d objects were saved, and %d are restored", count, got)
	}
}

// objects returns the actor and its subobjects.
func (a *actor) objects() []*object { return append([]*object{&a.object}, a.parts...) }
