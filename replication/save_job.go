package replication

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/replication/internal/saving"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// saves is a server's part that saves and restores it.
type saves struct {
	server *Server
	codecs []*exact.Codec // nil until they are needed
	data   []saving.Datum // by name
	ids    saving.IDs

	jobs     []*saveJob // under way, oldest first
	turn     int        // how many actors each comes to in a frame, if tests have set that
	autosave autosaver

	onSave    []func() error
	onRestore []func([]AnyActor)
	inHooks   bool
}

// A destination is a writer or a file.
type destination struct {
	writer io.Writer
	path   string
	older  int // how many earlier files to keep
	lease  ID  // how far the file's lease must reach, if it is to have one
}

// A saveJob is one save, on its way.
//
//	taking actors, on the game's goroutine ──▶ writing, on its own ──▶ written ──▶ done is called
type saveJob struct {
	to       destination
	capture  *saving.Capture
	snapshot *store.Snapshot // nil once it has every actor
	started  bool            // to write
	previous *saveJob        // to the same file
	written  chan struct{}   // closed once info and err are set
	info     SaveInfo
	err      error
	done     func(SaveInfo, error)
}

// newJob takes all that cannot wait.
func (ss *saves) newJob(to destination, config SaveConfig) *saveJob {
	job := &saveJob{to: to, written: make(chan struct{})}
	if to.writer == nil && to.path == "" {
		job.err = errors.New("it has no writer and no path")
		return job
	}
	job.capture, job.err = ss.capture(config)
	if job.err == nil && config.Actors == nil {
		job.snapshot = ss.server.world.StartSnapshot(job.capture.TakeActor)
	}
	for _, other := range ss.jobs {
		if to.path != "" && samePath(other.to.path, to.path) {
			job.previous = other
		}
	}
	return job
}

func samePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// run does a whole save.
func (ss *saves) run(to destination, config SaveConfig) (SaveInfo, error) {
	job := ss.newJob(to, config)
	job.takeRest()
	for _, other := range ss.jobs {
		if job.previous != nil && samePath(other.to.path, to.path) {
			other.startWriting()
		}
	}
	job.write()
	return job.info, job.err
}

// start begins a save, which the frames to come go on with.
func (ss *saves) start(to destination, config SaveConfig, done func(SaveInfo, error)) {
	job := ss.newJob(to, config)
	job.done = done
	ss.jobs = append(ss.jobs, job)
	if job.snapshot == nil {
		job.startWriting()
		return
	}
	facts.In(ss.server.Graph()).WatchFacts(ss.beforeFactsChange)
}

func (ss *saves) beforeFactsChange(actor facts.Handle) {
	if o := ss.server.world.Actor(store.Handle(actor)); o != nil {
		o.BeforeWrite()
	}
}

// endFrame goes on with the saves that are under way, and starts an autosave if one is due.
func (ss *saves) endFrame() {
	const frames, leastActors = 100, 512
	for _, job := range ss.jobs {
		if job.snapshot != nil && job.snapshot.Advance(cmp.Or(ss.turn, max(job.snapshot.Len()/frames+1, leastActors))) {
			job.snapshot = nil
			job.startWriting()
		}
	}
	if len(ss.jobs) > 0 {
		ss.reap()
	}
	ss.autosaveIfDue()
}

// reap tells the game of the saves that are written.
func (ss *saves) reap() {
	var written []*saveJob
	ss.jobs = slices.DeleteFunc(ss.jobs, func(job *saveJob) bool {
		isWritten := job.isWritten()
		if isWritten {
			written = append(written, job)
		}
		return isWritten
	})
	if g := ss.server.Graph(); g != nil && len(ss.jobs) == 0 && ss.server.shard == nil { // or checkpoints go on
		facts.In(g).WatchFacts(nil)
	}
	for _, job := range written {
		ss.tell(job)
	}
}

func (ss *saves) tell(job *saveJob) {
	if job.done == nil {
		ss.server.Report(job.err)
		return
	}
	ss.server.log.Run("the end of a save", func() { job.done(job.info, job.err) })
}

// finish waits for the saves that are under way, and tells the game of them.
func (ss *saves) finish() {
	for _, job := range ss.jobs {
		job.startWriting()
	}
	for _, job := range ss.jobs {
		<-job.written
	}
	ss.reap()
}

func (job *saveJob) takeRest() {
	if job.snapshot != nil {
		job.snapshot.Advance(job.snapshot.Len())
		job.snapshot = nil
	}
}

// startWriting does nothing the second time.
func (job *saveJob) startWriting() {
	if !job.started {
		job.started = true
		job.takeRest()
		go job.write()
	}
}

func (job *saveJob) isWritten() bool {
	select {
	case <-job.written:
		return true
	default:
		return false
	}
}

// write touches nothing of the server's.
func (job *saveJob) write() {
	defer close(job.written)
	if job.previous != nil {
		<-job.previous.written
	}
	c := job.capture
	job.capture, job.previous = nil, nil
	if job.err == nil {
		job.info = SaveInfo{Path: job.to.path, Actors: c.Actors, Subobjects: c.Subobjects, Frame: c.Frame, Time: c.Time}
		job.info.Bytes, job.err = job.to.write(c)
	}
	switch {
	case job.err == nil:
	case job.to.path == "":
		job.err = fmt.Errorf("the save failed: %w", job.err)
	default:
		job.err = fmt.Errorf("the save to %s failed: %w", job.to.path, job.err)
	}
}

func (to destination) write(c *saving.Capture) (size int64, err error) {
	switch {
	case c.Err != nil:
		return 0, c.Err
	case to.writer != nil:
		panicked := guard.Call("its writer", func() { size, err = c.WriteTo(to.writer) })
		return size, errors.Join(err, panicked)
	}
	size, err = savefile.WriteFile(to.path, to.older, c)
	if err == nil && to.lease != 0 {
		err = savefile.ExtendLease(to.path, to.lease)
	}
	return size, err
}
