// Package needs fails to compile, with advice, where libtorch hasn't been set up. It imports
// nothing, so the go command builds it even though gotch fails beside it.
package needs

// #cgo CXXFLAGS: -std=c++17
import "C"
