// Package panics turns panics into errors. Every entry to the SDK, and every goroutine that it starts, goes through
// [Catch], so that no fault ends the host.
package panics

import (
	"fmt"
	"runtime/debug"
)

// failure is the panic of a failed operation.
type failure struct{ error }

// Fail ends the innermost [Catch] with an error.
func Fail(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// Catch calls f, and turns a [Fail] or any other panic in it into an error.
func Catch(f func() error) (err error) {
	defer Recover(&err)
	return f()
}

// Recover, when it is deferred, does for its caller what [Catch] does for f.
func Recover(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
	default:
		*err = fmt.Errorf("internal error: %v\n%s", r, debug.Stack())
	}
}

// Caught returns a function that calls f under [Catch], for another goroutine to run.
func Caught(f func() error) func() error {
	return func() error { return Catch(f) }
}
