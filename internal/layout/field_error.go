package layout

// A FieldError is something wrong with the declaration or the value of a field.
type FieldError struct {
	// Field is its path, as in [Field.Name].
	Field string
	Err   error
}

func (e *FieldError) Error() string { return "field " + e.Field + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *FieldError) Unwrap() error { return e.Err }

// InField puts a field's name at the front of an error's path.
func InField(name string, err error) error {
	if inner, ok := err.(*FieldError); ok { //nolint:errorlint // one that is wrapped has its own path
		return &FieldError{name + "." + inner.Field, inner.Err}
	}
	return &FieldError{name, err}
}
