package savefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/repgraph/repgraph/internal/layout"
)

// A save cannot know of the IDs that were given out after it. So a file has a lease beside
// it: an ID that no server which has used the file has gone past.

func leasePath(path string) string { return resolve(path) + ".ids" }

// ReadLease returns that of a save's file, or zero if it has none.
func ReadLease(path string) (layout.ID, error) {
	file, err := os.Open(leasePath(path))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 64))
	if err != nil {
		return 0, err
	}
	id, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 53)
	if err != nil {
		return 0, fmt.Errorf("%s should hold an ID, and is damaged", leasePath(path))
	}
	return layout.ID(id), nil
}

// ExtendLease has that of a save's file reach at least to an ID.
func ExtendLease(path string, through layout.ID) error {
	if present, _ := ReadLease(path); present >= through { // one that cannot be read is replaced
		return nil
	}
	_, err := WriteFile(leasePath(path), 0, strings.NewReader(fmt.Sprintln(uint64(through))))
	return err
}
