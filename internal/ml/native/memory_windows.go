package native

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapMemory(size int) ([]byte, error) {
	const backed = windows.MEM_RESERVE | windows.MEM_COMMIT
	address, err := windows.VirtualAlloc(0, uintptr(size), backed, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil // The memory is outside Go's heap.
}

func unmapMemory(memory []byte) {
	_ = windows.VirtualFree(uintptr(addressOf(memory)), 0, windows.MEM_RELEASE) // it fails only for other memory
}
