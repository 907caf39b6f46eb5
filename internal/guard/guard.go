// Package guard turns a panic in the game's code into an error that keeps its stack.
package guard

import (
	"fmt"
	"runtime/debug"
)

// A Panic is a panic that was recovered.
type Panic struct {
	// In names the code that panicked, such as "the handler of Move".
	In    string
	Value any
	Stack []byte
}

// Recovered describes what recover returned. It must be called by the deferred
// function, while the stack is still that of the panic.
func Recovered(in string, value any) *Panic { return &Panic{in, value, debug.Stack()} }

// Summary is the error's text without the stack.
func (p *Panic) Summary() string { return fmt.Sprintf("panic in %s: %v", p.In, p.Value) }

func (p *Panic) Error() string { return p.Summary() + "\n" + string(p.Stack) }

// Unwrap returns the panic's value, if that is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// Call runs f, and returns its panic as a [*Panic], or nil if it had none.
func Call(in string, f func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = Recovered(in, value)
		}
	}()
	f()
	return nil
}
