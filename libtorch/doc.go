// Package libtorch lets a program train and score on NVIDIA GPUs, and share training among several processes.
// Import it for that effect alone, as you would a database's driver:
//
//	import _ "github.com/edscore-go/edscore/libtorch"
//
// It is the only package of edscore that links C++. It builds on Linux on x86-64, with cgo, once this has been run:
//
//	eval "$(go run github.com/edscore-go/edscore/cmd/edscore-env)"
//
// A CPU computes in pure Go whether or not this package is imported.
package libtorch
