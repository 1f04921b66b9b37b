//go:build !cgo

package sciedbert

import (
	"context"

	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/training"
)

// Train needs libtorch. Without cgo it returns an error that says how to get that.
func Train(context.Context, Data, Config, training.Options) (*Result, error) {
	return nil, devices.ErrNoTraining
}
