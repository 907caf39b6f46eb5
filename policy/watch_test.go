package policy_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repgraph/repgraph/policy"
)

// A watched file starts with a tick rate of 10.
type watched struct {
	t     *testing.T
	path  string
	heard chan int // tick rates, and these for errors
}

const badFile, missingFile = -1, -2

func watch(t *testing.T, test func(*watched)) {
	synctest.Test(t, func(t *testing.T) {
		w := &watched{t, filepath.Join(t.TempDir(), "p.yaml"), make(chan int, 10)}
		write(w.path, "tick_rate: 10")
		go func() {
			check(policy.Watch(t.Context(), w.path, func(p *policy.Policy, err error) {
				switch {
				case errors.Is(err, fs.ErrNotExist):
					w.heard <- missingFile
				case err != nil:
					w.heard <- badFile
				default:
					w.heard <- must(p.Build()).Config().TickRate
				}
			}))
		}()
		w.wantHeard(10)
		test(w)
	})
}

func write(path, text string) { check(os.WriteFile(path, []byte(text), 0o600)) }

func (w *watched) wantHeard(want ...int) {
	w.t.Helper()
	time.Sleep(time.Second)
	synctest.Wait()
	var got []int
	for len(w.heard) > 0 {
		got = append(got, <-w.heard)
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("heard %v, want %v", got, want)
	}
}

func TestWatchHearsOfChangedContentsAlone(t *testing.T) {
	watch(t, func(w *watched) {
		write(w.path, "tick_rate: 20")
		w.wantHeard(20)
		write(w.path, "tick_rate: 20")
		w.wantHeard()
	})
}

func TestWatchFollowsAnEditorThatSavesByRenaming(t *testing.T) {
	watch(t, func(w *watched) {
		check(os.Rename(w.path, w.path+"~"))
		time.Sleep(150 * time.Millisecond)
		write(w.path+".new", "tick_rate: 20")
		check(os.Rename(w.path+".new", w.path))
		w.wantHeard(20)
	})
}

func TestWatchFollowsASwappedLink(t *testing.T) {
	watch(t, func(w *watched) {
		for i, text := range []string{"tick_rate: 20", "tick_rate: 21"} {
			target := filepath.Join(w.t.TempDir(), "p.yaml")
			write(target, text)
			if err := os.Symlink(target, w.path+".new"); err != nil {
				w.t.Skip(err)
			}
			check(os.Rename(w.path+".new", w.path))
			w.wantHeard(20 + i)
		}
	})
}

func TestWatchWaitsForAHalfWrittenFile(t *testing.T) {
	watch(t, func(w *watched) {
		for _, text := range []string{"", "tick_r", "tick_rate: 6", "tick_rate: 60"} {
			write(w.path, text)
			time.Sleep(190 * time.Millisecond)
		}
		w.wantHeard(60)
	})
}

func TestWatchReportsAFaultOnceAndRecovers(t *testing.T) {
	watch(t, func(w *watched) {
		write(w.path, "tick_rate: [")
		w.wantHeard(badFile)
		check(os.Remove(w.path))
		w.wantHeard(missingFile)
		write(w.path, "tick_rate: 10")
		w.wantHeard(10)
	})
}

func TestWatchNeedsAFileToStart(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "gone.yaml")} {
		if policy.Watch(ctx, path, func(*policy.Policy, error) {}) == nil {
			t.Errorf("watching %s gave no error", path)
		}
	}
}
