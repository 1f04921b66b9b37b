package torch

// #include <stdlib.h>
// #include "bridge.h"
import "C"

import (
	"embed"
	"fmt"
	"sync"
	"unsafe"

	"github.com/edscore-go/edscore/internal/panics"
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

// emulated is set by the test that runs the kernels on an emulator, where the CPU needs no stand-ins for them.
var emulated bool

func (d Device) launchesKernels() bool { return d != CPU || emulated }

func (p program) source() string {
	source := fmt.Sprintf("#define WIDTH %d\n#define FEATURES %d\n", p.width, p.features)
	for _, name := range []string{"instructions.cuh", "warp.cuh", p.file} {
		text, err := kernelFiles.ReadFile("cuda/" + name)
		if err != nil {
			panics.Fail("%w", err)
		}
		source += fmt.Sprintf("#line 1 %q\n%s", name, text)
	}
	return source
}

// compiled has NVRTC build the program, the first time that it is asked for.
func (p program) compiled() unsafe.Pointer {
	programs.Lock()
	defer programs.Unlock()
	if compiled, ok := programs.compiled[p]; ok {
		return compiled
	}
	source := C.CString(p.source())
	defer C.free(unsafe.Pointer(source))
	name := C.CString(p.name)
	defer C.free(unsafe.Pointer(name))
	compiled := C.ed_compile(source, name, C.int(p.device.index()))
	check()
	programs.compiled[p] = compiled
	return compiled
}
