//go:build unix

package store

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

func mapFile(file *os.File) (*content, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, fmt.Errorf("mapping %s: %w", file.Name(), err)
	}
	c := &content{data}
	runtime.AddCleanup(c, func(data []byte) { _ = unix.Munmap(data) }, data)
	return c, nil
}
