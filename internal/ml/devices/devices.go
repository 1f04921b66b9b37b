// Package devices chooses where a model predicts, and stands in for libtorch in a build without cgo.
// Importing it links libtorch if cgo is on.
package devices

import (
	"errors"
	"fmt"
)

// ErrNoLibtorch is wrapped by the error of whatever needs libtorch, in a build that has none.
var ErrNoLibtorch = errors.New(
	`this program was built without cgo, and so without libtorch. To get it, on Linux on x86-64:
  eval "$(go run github.com/edscore-go/edscore/cmd/edscore-env@main)"
  go install github.com/edscore-go/edscore/cmd/edscore@main   # or build your own program
A model that is trained there can be used here`)

// ErrNoTraining is the error of training in such a build.
var ErrNoTraining = fmt.Errorf("training is not possible: %w", ErrNoLibtorch)
