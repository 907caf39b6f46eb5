package benchmarks

import (
	"bytes"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// saveInBackground is a spike. Its frames cover the taking of the actors, and their writing.
func saveInBackground(b *testing.B, r *rig) func() {
	b.Helper()
	path, done := filepath.Join(b.TempDir(), "world"), false
	b.Cleanup(func() {
		if !done {
			b.Error("the save outlasted the frames that were timed")
		}
	})
	return func() {
		r.server.StartSaveFile(path, replication.SaveConfig{}, func(_ replication.SaveInfo, err error) {
			r.note(err)
			done = true
		})
	}
}

func (r *rig) emptyServer(b *testing.B) *replication.Server {
	b.Helper()
	rules, err := policy.Parse(r.name, []byte(r.policy))
	must(b, err)
	server, err := replication.NewServer(r.schema, replication.ServerConfig{Policy: rules})
	must(b, err)
	return server
}

// BenchmarkSave saves the world of mmo at once, and restores it, at its own size and at ten times that.
func BenchmarkSave(b *testing.B) {
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprint("mmo-x", times), func(b *testing.B) {
			config, err := Config{Workload: "mmo", Scale: float64(times)}.resolve()
			must(b, err)
			r, err := newRig(config)
			must(b, err)
			r.frame(true, untimed)
			var file bytes.Buffer
			var saves, restores []float64
			var saved, restored replication.SaveInfo
			for b.Loop() {
				file.Reset()
				runtime.GC()
				saves = append(saves, milliseconds(func() { saved, err = r.server.Save(&file, replication.SaveConfig{}) }))
				must(b, err)
				server := r.emptyServer(b)
				runtime.GC()
				restores = append(restores, milliseconds(func() { restored, err = server.Restore(&file, replication.RestoreConfig{}) }))
				must(b, err)
			}
			if restored != saved || saved.Actors != times*workload.MMO().Actors {
				b.Fatalf("saved %+v, and restored %+v", saved, restored)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(saves)*1e6/float64(saved.Actors), "save-ns/actor")
			b.ReportMetric(median(restores)*1e6/float64(saved.Actors), "restore-ns/actor")
			b.ReportMetric(float64(saved.Bytes)/float64(saved.Actors), "B/actor")
		})
	}
}

// BenchmarkSaveOne saves one actor of mmo, destroys it, and restores it to the same world, with its 2,000 clients.
func BenchmarkSaveOne(b *testing.B) {
	r := warmRig(b, Config{Workload: "mmo"})
	actor := r.game.(*standardGame).actors[r.size.Conns].AnyActor
	r.server.OnRestore(func(actors []replication.AnyActor) { actor = actors[0] })
	var file bytes.Buffer
	b.ReportAllocs()
	for b.Loop() {
		info, err := r.server.Save(&file, replication.SaveConfig{Actors: slices.Values([]replication.AnyActor{actor})})
		must(b, err)
		actor.Destroy()
		_, err = r.server.Restore(&file, replication.RestoreConfig{})
		must(b, err)
		b.ReportMetric(float64(info.Bytes), "B/save")
	}
}
