package savefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A file is replaced by writing a temporary one beside it, and renaming that. So at every
// moment its path leads to a whole file. Older ones are kept as PATH.1, PATH.2 and so on.

const temporaryMark = ".writing-"

// ReadFile reads a file that holds one save.
func ReadFile(path string, maxBytes int64) (*File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // opening a pipe could block for ever
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	f, err := Read(in, maxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if n, _ := in.Read(make([]byte, 1)); n > 0 {
		return nil, fmt.Errorf("%s: %w", path, damaged("it should end at byte %d, and goes on", f.Size))
	}
	return f, nil
}

// WriteFile replaces a file, and syncs it. It keeps so many older ones. If it fails, the
// path leads to the file before, or else to the new one, which may not have been synced.
func WriteFile(path string, older int, content io.WriterTo) (size int64, err error) {
	path = resolve(path)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is not a regular file, so it cannot be replaced by a save", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return 0, err
	}
	for _, suffix := range suffixesAfter(path + temporaryMark) {
		_ = os.Remove(path + temporaryMark + strconv.Itoa(suffix)) // left by a process that was killed
	}
	temporary, size, err := writeTemporary(path, content)
	if err != nil {
		return 0, err
	}
	defer os.Remove(temporary) // it is gone, unless the rename fails
	keepErr := keepOlder(path, older)
	if err := os.Rename(temporary, path); err != nil {
		return 0, err
	}
	if keepErr != nil {
		keepErr = fmt.Errorf("%s is saved, but the save before it is not kept: %w", path, keepErr)
	}
	return size, errors.Join(syncDirectory(filepath.Dir(path)), keepErr)
}

// resolve follows a symbolic link, so that it is the file that is replaced.
func resolve(path string) string {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
	}
	return path
}

// writeTemporary writes a file that only its owner can read, beside a path. It leaves none if it fails.
func writeTemporary(path string, content io.WriterTo) (name string, size int64, err error) {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+temporaryMark+"*")
	if err != nil {
		return "", 0, err
	}
	size, err = content.WriteTo(file)
	if err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to tell
	}
	return file.Name(), size, err
}

func syncDirectory(path string) error {
	if runtime.GOOS == "windows" { // it cannot, and its renames are journalled
		return nil
	}
	directory, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}

// suffixesAfter returns, in order, the numbers that end the names of the files that begin so.
func suffixesAfter(prefix string) (numbers []int) {
	entries, _ := os.ReadDir(filepath.Dir(prefix)) // what cannot be listed is as good as absent
	for _, entry := range entries {
		suffix, begins := strings.CutPrefix(entry.Name(), filepath.Base(prefix))
		if n, err := strconv.Atoi(suffix); begins && err == nil && n > 0 && suffix == strconv.Itoa(n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func olderPath(path string, age int) string { return path + "." + strconv.Itoa(age) }

// OlderPaths returns those of the saves that were kept before a file, the newest first.
func OlderPaths(path string) (paths []string) {
	path = resolve(path)
	for _, age := range suffixesAfter(path + ".") {
		if age < MaxKept { // a higher number is somebody's own, such as a date
			paths = append(paths, olderPath(path, age))
		}
	}
	return paths
}

// MaxKept is the most saves that can be kept under one path.
const MaxKept = 1000

// keepOlder makes each kept file one older, and a copy of the present one the youngest.
func keepOlder(path string, older int) error {
	if _, err := os.Stat(path); older == 0 || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for age := older - 1; age >= 1; age-- {
		if err := os.Rename(olderPath(path, age), olderPath(path, age+1)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	youngest := olderPath(path, 1)
	_ = os.Remove(youngest) // it is there only if it is the only one to be kept
	if os.Link(path, youngest) == nil {
		return nil
	}
	present, err := os.Open(path) // this file system has no links
	if err != nil {
		return err
	}
	defer present.Close()
	temporary, _, err := writeTemporary(path, present)
	if err != nil {
		return err
	}
	return os.Rename(temporary, youngest)
}
