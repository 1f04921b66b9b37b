package dpa

import (
	"io/fs"
	"log/slog"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/training"
)

// WithDevice has [Open] predict on [training.DeviceAuto], which is the default, [training.DeviceCPU],
// [training.DeviceCUDA], or "cuda:N" for the GPU with that number.
func WithDevice(name string) predict.Option { return func(s *serving.Settings) { s.Device = name } }

// WithLogger names a logger for the warning that one of a GPU's fast operators failed its check and is not used.
func WithLogger(logger *slog.Logger) predict.Option {
	return func(s *serving.Settings) { s.Logger = logger }
}

// Open is [predict.Open], but by default on a GPU if the program imports the package libtorch and there is one.
func Open(dir string, options ...predict.Option) (*predict.Predictor, error) {
	return serving.OpenDir(dir, options, OpenFS)
}

// OpenFS is [Open] for the model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, options ...predict.Option) (*predict.Predictor, error) {
	automatic := []predict.Option{WithDevice(training.DeviceAuto)}
	return predict.OpenFS(fsys, append(automatic, options...)...)
}
