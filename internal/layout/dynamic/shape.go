package dynamic

import "github.com/repgraph/repgraph/internal/layout"

// A Shape is a layout that is known only by its [layout.Description], as in a
// replay. It reads what the layout wrote into a [State], and needs no Go type.
type Shape struct{ fields []layout.Field }

// NewShape checks a description, which may come from anywhere.
func NewShape(d layout.Description) (*Shape, error) {
	fields, err := layout.DescribedFields(d)
	if err != nil {
		return nil, err
	}
	return &Shape{fields: fields}, nil
}
