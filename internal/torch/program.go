package torch

// #include <stdlib.h>
// #include "bridge.h"
import "C"

import (
	"embed"
	"errors"
	"fmt"
	"sync"
	"unsafe"
)

//go:embed cuda
var kernelFiles embed.FS

// program names the kernels of one operator in the folder cuda, for a GPU and a shape.
type program struct {
	device          Device
	file, name      string
	width, features int
}

var programs = struct {
	sync.Mutex
	compiled map[program]unsafe.Pointer
}{compiled: map[program]unsafe.Pointer{}}

// compiled has NVRTC build the program, the first time that it is asked for.
func (p program) compiled() unsafe.Pointer {
	programs.Lock()
	defer programs.Unlock()
	if compiled, ok := programs.compiled[p]; ok {
		return compiled
	}
	header, headerErr := kernelFiles.ReadFile("cuda/warp.cuh")
	kernels, kernelsErr := kernelFiles.ReadFile("cuda/" + p.file)
	if err := errors.Join(headerErr, kernelsErr); err != nil {
		Fail("%w", err)
	}
	source := C.CString(fmt.Sprintf("#define WIDTH %d\n#define FEATURES %d\n%s#line 1\n%s", p.width, p.features, header, kernels))
	defer C.free(unsafe.Pointer(source))
	name := C.CString(p.name)
	defer C.free(unsafe.Pointer(name))
	compiled := C.ed_compile(source, name, C.int(p.device.index()))
	check()
	programs.compiled[p] = compiled
	return compiled
}
