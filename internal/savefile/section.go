package savefile

import (
	"encoding/binary"
	"fmt"

	"github.com/repgraph/repgraph/internal/layout/exact"
)

// A body is sections, each of which is a name, a size and that many bytes.
const (
	headerSection  = "header"
	worldSection   = "world"
	dataSection    = "data"
	objectsSection = "objects"
	// optionalPrefix begins the name of a section that a reader may pass over.
	optionalPrefix = "optional "
)

func sectionStart(name string, size int64) []byte {
	return binary.AppendUvarint(exact.AppendBytes(nil, name), uint64(size))
}

// placeAfter says where a body goes on after its first bytes, which are sound.
func placeAfter(sound []byte) string {
	in, name := exact.Input{Rest: sound}, headerSection
	for len(in.Rest) > 0 {
		next, size := in.Bytes(), in.Uvarint()
		if in.Err() != nil {
			break
		}
		name = string(next)
		if size <= uint64(len(in.Rest)) {
			in.Rest = in.Rest[size:]
			continue
		}
		if last := lastObjectIn(in.Rest); name == objectsSection && last.ID != 0 {
			return fmt.Sprintf("among its objects, after the one with ID %d", last.ID)
		}
		break
	}
	return fmt.Sprintf("in or after its section %.40q", name)
}

func lastObjectIn(records []byte) (last Object) {
	for in := (exact.Input{Rest: records}); len(in.Rest) > 0; {
		if o := readObject(&in); in.Err() == nil {
			last = o
		}
	}
	return last
}
