package savefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
)

// DefaultMaxBytes is the largest save that is read, unless the caller gives another limit.
const DefaultMaxBytes = 1 << 30

const maxHeaderBytes = 16 << 20

// A File is a save in memory, in which every value is known to be one of its type.
type File struct {
	Header
	// Size is that of the whole file, and Counts how many objects each class has.
	Size   int64
	Counts []int

	world, objects []byte
}

// Read reads a save of at most so many bytes, and nothing after it.
func Read(r io.Reader, maxBytes int64) (*File, error) {
	body, err := readBody(r, min(maxBytes, math.MaxInt/2))
	if err != nil {
		return nil, err
	}
	sections, err := splitSections(body)
	if err != nil {
		return nil, err
	}
	f := &File{Size: fileSize(int64(len(body))), world: sections[worldSection], objects: sections[objectsSection]}
	if err := f.readHeader(sections[headerSection]); err != nil {
		return nil, fmt.Errorf("the save's header: %w", err)
	}
	if err := f.WorldType.CheckValue(f.world); err != nil {
		return nil, damaged("section %q: %w", worldSection, err)
	}
	if err := f.readData(sections[dataSection]); err != nil {
		return nil, err
	}
	if err := f.checkObjects(); err != nil {
		return nil, err
	}
	return f, nil
}

func splitSections(body []byte) (map[string][]byte, error) {
	sections := map[string][]byte{}
	for in := (exact.Input{Rest: body}); len(in.Rest) > 0; {
		name, content := string(in.Bytes()), in.Bytes()
		_, repeated := sections[name]
		switch {
		case in.Err() != nil || repeated:
			return nil, damaged("section %.40q is there twice, or runs past the end", name)
		case name == headerSection || name == worldSection || name == dataSection || name == objectsSection:
			sections[name] = content
		case !strings.HasPrefix(name, optionalPrefix):
			return nil, fmt.Errorf("the save has a section %.40q, which this version of repgraph does not know; use a newer one", name)
		}
	}
	return sections, nil
}

func (f *File) readHeader(text []byte) error {
	if len(text) > maxHeaderBytes {
		return fmt.Errorf("it takes %d bytes, and the limit is %d", len(text), maxHeaderBytes)
	}
	if err := json.Unmarshal(text, &f.Header); err != nil {
		return err
	}
	if f.LastID > layout.MaxID || f.Frame == 0 || f.Frame > 1<<53 || f.Time < 0 {
		return errors.New("its last ID, frame or time is out of range")
	}
	classes, data := typeChecker{}, typeChecker{}
	for _, class := range f.Classes {
		if err := classes.check(class.Name, class.Type); err != nil {
			return fmt.Errorf("class %w", err)
		}
	}
	for _, datum := range f.Data {
		if err := data.check(datum.Name, datum.Type); err != nil {
			return fmt.Errorf("data %w", err)
		}
	}
	return errors.Join(f.WorldType.Check(), f.FactsType.Check())
}

// A typeChecker has the names that it has seen.
type typeChecker map[string]bool

func (seen typeChecker) check(name string, t *exact.Type) error {
	if seen[name] {
		return fmt.Errorf("%.80q is there twice", name)
	}
	seen[name] = true
	if err := t.Check(); err != nil {
		return fmt.Errorf("%.80q: %w", name, err)
	}
	return nil
}

func (f *File) readData(section []byte) error {
	in := exact.Input{Rest: section}
	for i := range f.Data {
		datum := &f.Data[i]
		datum.Value = in.Bytes()
		if err := datum.Type.CheckValue(datum.Value); err != nil {
			return damaged("data %.80q: %w", datum.Name, err)
		}
	}
	if len(in.Rest) > 0 {
		return damaged("section %q has more than its header lists", dataSection)
	}
	return nil
}

func (f *File) checkObjects() error {
	f.Counts = make([]int, len(f.Classes))
	var last layout.ID
	for in := (exact.Input{Rest: f.objects}); len(in.Rest) > 0; {
		o := readObject(&in)
		if in.Err() != nil || o.ID <= last || o.ID > layout.MaxID || o.Class >= len(f.Classes) {
			return damaged("the object after the one with ID %d is cut short, out of order, or of no class", last)
		}
		class := f.Classes[o.Class]
		err := errors.Join(class.Type.CheckValue(o.State), checkIfAny(f.FactsType, o.Facts), checkIfAny(class.Type, o.PlacedState))
		if err != nil {
			return damaged("%.80q %d: %w", class.Name, o.ID, exact.ErrMalformed)
		}
		f.Counts[o.Class]++
		last = o.ID
	}
	return nil
}

func checkIfAny(t *exact.Type, value []byte) error {
	if len(value) == 0 {
		return nil
	}
	return t.CheckValue(value)
}

// Objects yields the objects in order of ID.
func (f *File) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for in := (exact.Input{Rest: f.objects}); len(in.Rest) > 0; {
			if !yield(readObject(&in)) {
				return
			}
		}
	}
}

// Totals returns how many actors and subobjects the save has.
func (f *File) Totals() (actors, subobjects int) {
	for i, class := range f.Classes {
		if class.Subobject {
			subobjects += f.Counts[i]
		} else {
			actors += f.Counts[i]
		}
	}
	return actors, subobjects
}

// Budget returns the memory that the save's values may take once they are read.
func (f *File) Budget() exact.Budget {
	const least, perByte, most = 64 << 20, 1024, 8 * DefaultMaxBytes
	return exact.Budget(min(least+perByte*f.Size, most))
}

// ReadWorld returns what belongs to no one object.
func (f *File) ReadWorld(budget *exact.Budget) (world World, err error) {
	r, err := worldCodec().ReaderOf(f.WorldType, "world", &exact.Changes{DropZeros: true}, budget)
	if err == nil {
		err = r.Read(f.world, layout.PtrTo(&world))
	}
	if err != nil {
		return World{}, fmt.Errorf("the save's section %q: %w", worldSection, err)
	}
	return world, nil
}

// FactsReader returns a reader of objects' facts into a [Facts].
func (f *File) FactsReader(budget *exact.Budget) (*exact.Reader, error) {
	return factsCodec().ReaderOf(f.FactsType, "facts", &exact.Changes{DropZeros: true}, budget)
}
