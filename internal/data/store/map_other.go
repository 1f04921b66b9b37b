//go:build !unix

package store

import "os"

// mapFile reads the file into memory. Windows could map it, but would then let nobody replace or remove it.
func mapFile(file *os.File) (*content, error) {
	data, err := os.ReadFile(file.Name())
	return &content{data}, err
}
