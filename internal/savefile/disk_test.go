package savefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/layout/exact"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// draftOf returns a save of several blocks.
func draftOf(t *testing.T, frame uint64) *Draft {
	t.Helper()
	codec, err := exact.Compile(reflect.TypeFor[string]())
	must(t, err)
	filler := Datum{Name: "filler", Type: &codec.Type, Value: exact.AppendBytes(nil, make([]byte, 4*blockSize))}
	return &Draft{Header: Header{Frame: frame, Data: []Datum{filler}}}
}

// framesAt returns those of a path's saves, the newest first. All must be whole.
func framesAt(t *testing.T, path string) (frames []uint64) {
	t.Helper()
	for _, path := range append([]string{path}, OlderPaths(path)...) {
		file, err := ReadFile(path, DefaultMaxBytes)
		must(t, err)
		frames = append(frames, file.Frame)
	}
	return frames
}

func wantNoTemporary(t *testing.T, path string) {
	t.Helper()
	if left := suffixesAfter(path + temporaryMark); left != nil {
		t.Errorf("the temporary files %v are left", left)
	}
}

// fillingDisk is a save for half of which there is room.
type fillingDisk struct{}

func (fillingDisk) WriteTo(w io.Writer) (int64, error) {
	n, _ := io.WriteString(w, magic)
	return int64(n), syscall.ENOSPC
}

func TestAFullDiskLeavesTheSavesAsTheyWere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world")
	for frame := range uint64(4) {
		_, err := WriteFile(path, 2, draftOf(t, frame+1))
		must(t, err)
	}

	_, err := WriteFile(path, 2, fillingDisk{})

	if frames := framesAt(t, path); !errors.Is(err, syscall.ENOSPC) || !slices.Equal(frames, []uint64{4, 3, 2}) {
		t.Errorf("the error is %v, and the saves are of frames %v", err, frames)
	}
	wantNoTemporary(t, path)
}

func TestAKillAtAnyMomentLeavesTheNewestWholeSave(t *testing.T) {
	const pathVariable = "SAVE_UNTIL_KILLED"
	if path := os.Getenv(pathVariable); path != "" {
		for frame := uint64(1); ; frame++ {
			_, err := WriteFile(path, 2, draftOf(t, frame))
			must(t, err)
			fmt.Println(frame)
		}
	}
	path := filepath.Join(t.TempDir(), "world")
	for round := range 12 {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), pathVariable+"="+path)
		out, err := writer.StdoutPipe()
		must(t, errors.Join(err, writer.Start()))
		var written uint64
		for lines := bufio.NewScanner(out); lines.Scan(); {
			_, err := fmt.Sscan(lines.Text(), &written)
			must(t, err)
			if written == 2 {
				time.Sleep(time.Duration(round) * 200 * time.Microsecond)
				must(t, writer.Process.Kill())
			}
		}
		_ = writer.Wait() // it was killed

		if frames := framesAt(t, path); frames[0] != written && frames[0] != written+1 {
			t.Fatalf("frame %d was the last to be written, and the saves are of frames %v", written, frames)
		}
	}
	_, err := WriteFile(path, 2, draftOf(t, 1))
	must(t, err)
	wantNoTemporary(t, path)
}
