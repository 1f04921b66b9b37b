//go:build !cgo

package experiment

import (
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/training"
)

func join(training.Options) (site, error) { return site{}, devices.ErrNoTraining }
