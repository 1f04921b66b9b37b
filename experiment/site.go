package experiment

import (
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

// join checks the options of training, and meets the other ranks if a launcher started several.
func join(options training.Options) (site, error) {
	if err := train.CheckPrecision(options.Precision); err != nil {
		return site{}, err
	}
	device, group, err := train.Join(options)
	if err != nil {
		return site{}, err
	}
	s := site{device: device.String(), threads: native.TrainingThreads(), worldSize: 1}
	if group != nil {
		s.rank = group.Rank()
		s.worldSize = group.Size()
	}
	if train.Automatic(options.Precision) {
		s.fastest = train.FastestPrecision(device)
	}
	return s, nil
}
