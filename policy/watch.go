package policy

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	pollInterval = 100 * time.Millisecond
	// confirmingPolls is how many times a change must be seen again before it is
	// believed, so that a file is not read while it is being saved.
	confirmingPolls = 2
)

// Watch loads a file and calls f with the result: at once, so that no edit made
// since a [Load] is missed, and again whenever its contents change and then stay
// the same for 200 ms. After an error, such as a bad or missing file, it goes on
// watching. Only the first read does not wait, so like Load it can find a save
// half done; the finished file then follows. It returns nil when ctx ends, or an
// error if it cannot start.
//
// The calls are made on Watch's goroutine, so f must hand the policy to the one
// that steps the graph.
func Watch(ctx context.Context, path string, f func(*Policy, error), options ...Option) error {
	if _, err := newRegistry(options); err != nil {
		return err
	}
	reported, err := readState(path)
	if err != nil {
		return err
	}
	f(Parse(path, []byte(reported.contents), options...))

	// Reading by path, where file events would follow one inode, is right for
	// renames, swapped links, containers' mounts and network drives alike.
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for last, steady := reported, 0; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		now, err := readState(path)
		steady++
		if now != last {
			last, steady = now, 0
		}
		if now == reported || steady < confirmingPolls {
			continue
		}
		reported = now
		if err != nil {
			f(nil, err)
		} else {
			f(Parse(path, []byte(now.contents), options...))
		}
	}
}

// A fileState is what one look at a file found.
type fileState struct{ contents, failure string }

func readState(path string) (fileState, error) {
	// Opening a pipe could block for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		err := fmt.Errorf("cannot watch %s; name a regular file", path)
		return fileState{failure: err.Error()}, err
	}
	data, err := readFile(path)
	if err != nil {
		return fileState{failure: err.Error()}, err
	}
	return fileState{contents: string(data)}, nil
}
