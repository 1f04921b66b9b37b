// Package torch is a thin layer on gotch's libtorch bindings, in which scopes own tensors.
//
// Every tensor is made inside [Do] and freed when its scope ends, unless it is
// passed up by [Scoped] or held by [Tensor.Keep]. An operation that fails panics,
// and Do turns that into an error, so model code has no frees and no error checks.
// Tensors must be made on the goroutine that called Do.
//
// Whatever is random takes a seed, and depends on nothing that was drawn before.
//
// An operator that has a fast version for a GPU also has a plain one, which says what it computes.
// [Device.SelfCheck] holds the one to the other. On the CPU, the plain ones are the oracle for package native.
package torch

// #cgo CXXFLAGS: -std=c++17
// #cgo LDFLAGS: -ldl
// #include <stdlib.h>
// #include "bridge.h"
import "C"

import (
	"runtime"
	"strings"
	"unsafe"

	"github.com/sugarme/gotch/libtch"

	"github.com/edscore-go/edscore/internal/ml"
	_ "github.com/edscore-go/edscore/internal/ml/torch/needs" // for its advice where the build fails
	"github.com/edscore-go/edscore/internal/panics"
)

// Do runs f in a scope, on a locked thread: libtorch keeps its error and its
// gradient mode for each thread. Calls may nest.
func Do(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	mark := C.ed_open()
	defer C.ed_close(mark, nil, 0)
	return panics.Catch(f)
}

// Scoped frees the tensors that f makes, except the one it returns.
func Scoped(f func() Tensor) Tensor {
	return Chain(nil, 1, func(int, []Tensor) []Tensor { return []Tensor{f()} })[0]
}

// Chain passes a state through n steps, such as a stack of layers. After each step it
// frees every tensor made so far but the new state, so memory doesn't grow with n.
func Chain(state []Tensor, n int, step func(i int, state []Tensor) []Tensor) []Tensor {
	mark := C.ed_open()
	defer func() { C.ed_close(mark, pointers(state), C.int(len(state))) }()
	for i := range n {
		state = step(i, state)
		C.ed_open()
		C.ed_close(mark, pointers(state), C.int(len(state)))
	}
	return state
}

// WithGrad runs f with the recording of gradients turned on or off.
func WithGrad(on bool, f func()) {
	defer C.ed_set_grad(C.ed_grad_enabled())
	C.ed_set_grad(C.int(flag(on)))
	f()
}

// GradEnabled reports whether operations are being recorded for [Tensor.Backward].
func GradEnabled() bool { return C.ed_grad_enabled() != 0 }

// own gives a new tensor to the current scope, or raises the error that kept it from being made.
func own(p unsafe.Pointer) Tensor {
	owned := false
	if p != nil {
		owned = C.ed_own(p) != 0
	}
	if !owned {
		check()
		panics.Fail("libtorch returned no tensor")
	}
	return Tensor{libtch.Ctensor(p)}
}

// op runs one of gotch's generated bindings.
func op(call func(out *libtch.Ctensor)) Tensor {
	var out libtch.Ctensor
	call(&out)
	return own(unsafe.Pointer(out))
}

// check raises the error that gotch or the bridge left on this thread, if any.
func check() {
	p := unsafe.Pointer(libtch.GetAndResetLastErr())
	if p == nil {
		p = unsafe.Pointer(C.ed_error())
	}
	if p == nil {
		return
	}
	message, _, _ := strings.Cut(C.GoString((*C.char)(p)), "\nException raised from")
	C.free(p)
	for _, sign := range []string{"out of memory", "can't allocate memory", "bad_alloc", "ALLOC_FAILED"} {
		if strings.Contains(message, sign) {
			panics.Fail("%w; use a smaller batch or model: %s", ml.ErrOutOfMemory, message)
		}
	}
	panics.Fail("libtorch: %s", message)
}

func pointers(tensors []Tensor) *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Pointer(unsafe.SliceData(tensors)))
}

// must is [Do] for a method that fails as an operation does.
func must(f func()) {
	err := Do(func() error {
		f()
		return nil
	})
	if err != nil {
		panics.Fail("%w", err)
	}
}
