package exact

import (
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
)

// Of encodes and decodes one of repgraph's own structs, between processes that have the
// same declaration of it, or else after [Of.Adopt]. Its zero value is ready, and belongs to one goroutine.
type Of[T any] struct {
	codec  *Codec
	reader *Reader
	budget Budget
}

func (o *Of[T]) prepare() {
	if o.codec != nil {
		return
	}
	var err error
	o.budget = 1 << 20
	o.codec, err = CompileFields(reflect.TypeFor[T]())
	if err == nil {
		o.reader, err = o.codec.ReaderOf(&o.codec.Type, "", new(Changes), &o.budget)
	}
	if err != nil {
		panic(err) // any test that uses the type would have met it
	}
}

// Describe returns the type of what it writes, to be stored with that.
func (o *Of[T]) Describe() *Type {
	o.prepare()
	return &o.codec.Type
}

// Adopt has it read what was written as another release described the struct, which may come
// from anywhere. A field that this release lacks is an error where it is not zero.
func (o *Of[T]) Adopt(stored *Type) error {
	o.prepare()
	if err := stored.Check(); err != nil {
		return err
	}
	o.budget = 1 << 20
	reader, err := o.codec.ReaderOf(stored, o.codec.goType.Name(), &Changes{DropZeros: true}, &o.budget)
	if err == nil {
		o.reader = reader
	}
	return err
}

// Append appends the encoding of a value to b.
func (o *Of[T]) Append(b []byte, value *T) []byte {
	o.prepare()
	b, _ = o.codec.Append(b, layout.PtrTo(value)) // none of our types has methods that could fail
	return b
}

// Read decodes bytes that may come from anywhere. Its memory follows their length.
func (o *Of[T]) Read(data []byte) (*T, error) {
	const perByte = 64
	o.prepare()
	value := new(T)
	o.budget = Budget(perByte*int64(len(data)) + 1024)
	return value, o.reader.Read(data, layout.PtrTo(value))
}
