package exact

import (
	"reflect"

	"github.com/repgraph/repgraph/internal/layout"
)

// Of encodes and decodes one of repgraph's own structs, between processes that have the
// same declaration of it. Its zero value is ready, and belongs to one goroutine.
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
