//go:build unix

package native

import (
	"runtime"

	"golang.org/x/sys/unix"
)

func mapMemory(size int) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil && runtime.GOOS == "linux" {
		const hugePages = 14                // MADV_HUGEPAGE, which has a name only there
		_ = unix.Madvise(memory, hugePages) // they are quicker to fill, and small ones do as well otherwise
	}
	return memory, err
}

func unmapMemory(memory []byte) { _ = unix.Munmap(memory) } // it fails only for memory that isn't mapped
