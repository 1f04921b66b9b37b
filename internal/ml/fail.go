package ml

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrOutOfMemory is wrapped by the error of an operation that could not get memory.
var ErrOutOfMemory = errors.New("out of memory")

// failure is the panic of a failed operation.
type failure struct{ error }

// Fail ends the innermost [Catch] with an error.
func Fail(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// Catch calls f, and turns a [Fail] or any other panic in it into an error.
func Catch(f func() error) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			err = fmt.Errorf("internal error: %v\n%s", r, debug.Stack())
		}
	}()
	return f()
}
