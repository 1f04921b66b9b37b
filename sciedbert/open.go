package sciedbert

import (
	"io/fs"
	"log/slog"

	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/sciedbert/score"
	"github.com/edscore-go/edscore/training"
)

// WithDevice has [Open] score on [training.DeviceAuto], which is the default, [training.DeviceCPU],
// [training.DeviceCUDA], or "cuda:N" for the GPU with that number.
func WithDevice(name string) score.Option { return func(s *serving.Settings) { s.Device = name } }

// WithLogger names a logger for the warning that one of a GPU's fast operators failed its check and is not used.
func WithLogger(logger *slog.Logger) score.Option {
	return func(s *serving.Settings) { s.Logger = logger }
}

// Open is [score.Open], but by default on a GPU if the program imports the package libtorch and there is one.
func Open(dir string, options ...score.Option) (*score.Scorer, error) {
	return serving.OpenDir(dir, options, OpenFS)
}

// OpenFS is [Open] for the model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, options ...score.Option) (*score.Scorer, error) {
	automatic := []score.Option{WithDevice(training.DeviceAuto)}
	return score.OpenFS(fsys, append(automatic, options...)...)
}
