package dpa

import (
	"io/fs"
	"log/slog"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/serving"
)

// WithDevice has [Open] predict on [training.DeviceAuto], which is the default, [training.DeviceCPU],
// [training.DeviceCUDA], or "cuda:N" for the GPU with that number.
func WithDevice(name string) predict.Option { return func(s *serving.Settings) { s.Device = name } }

// WithLogger names a logger for the warning that one of a GPU's fast operators failed its check and is not used.
func WithLogger(logger *slog.Logger) predict.Option {
	return func(s *serving.Settings) { s.Logger = logger }
}

// Open is [predict.Open] for a program that may predict on a GPU, or in [training.PrecisionBF16].
// An app that needs neither should call that one, which links no libtorch.
func Open(dir string, options ...predict.Option) (*predict.Predictor, error) {
	return serving.OpenDir(dir, options, OpenFS)
}

// OpenFS is [Open] for the model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, options ...predict.Option) (*predict.Predictor, error) {
	settings := serving.Apply(options)
	settings.Opener = devices.Open
	return predict.OpenFS(fsys, settings.Replace)
}
