package exact

import (
	"encoding/json"

	"github.com/repgraph/repgraph/internal/layout"
)

// A Described writes values with their type's description, so that a build in which that has gained
// or widened fields can read them. It belongs to one goroutine.
type Described struct {
	codec       *Codec
	name        string
	description []byte
	readers     map[string]*Reader // by description
	budget      Budget
}

// NewDescribed returns one for a codec's type. Errors call that by the name.
func NewDescribed(codec *Codec, name string) *Described {
	description, _ := json.Marshal(&codec.Type) // a type that has compiled has nothing that could fail
	return &Described{codec: codec, name: name, description: description, readers: map[string]*Reader{}}
}

// Append appends a value. It only reads the Described, and fails only if one of the game's methods does.
func (d *Described) Append(b []byte, value layout.Ptr) ([]byte, error) {
	return d.codec.Append(AppendBytes(b, d.description), value)
}

// Read reads bytes that may come from anywhere. A field that this build lacks is an error unless it is zero.
func (d *Described) Read(data []byte, into layout.Ptr) error {
	const perByte, mostReaders = 64, 16
	in := Input{Rest: data}
	description := in.Bytes()
	if in.Err() != nil {
		return in.Err()
	}
	d.budget = Budget(perByte*int64(len(data)) + 1<<20)
	reader := d.readers[string(description)]
	if reader == nil {
		var saved Type
		err := json.Unmarshal(description, &saved)
		if err == nil {
			err = saved.Check()
		}
		if err == nil {
			reader, err = d.codec.ReaderOf(&saved, d.name, &Changes{DropZeros: true}, &d.budget)
		}
		if err != nil {
			return err
		}
		if len(d.readers) == mostReaders {
			clear(d.readers)
		}
		d.readers[string(description)] = reader
	}
	return reader.Read(in.Rest, into)
}
