package sciedbert

import (
	"context"
	"io/fs"
	"log/slog"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/sciedbert/score"
)

// ErrClosed is the error of a call after [Scorer.Close].
var ErrClosed = score.ErrClosed

// Scorer scores answers with a saved model, on a CPU or a GPU. It is safe for concurrent use.
//
// On a CPU it gives the same scores as a [score.Scorer].
// An app that needs no GPU should use that one, which links no libtorch.
type Scorer struct{ service *answers.Service }

// Option adjusts [Open] and [OpenFS]. The options of package [score] apply too.
type Option = score.Option

// WithDevice scores on [training.DeviceAuto], which is the default, [training.DeviceCPU], [training.DeviceCUDA],
// or "cuda:N" for the GPU with that number.
func WithDevice(name string) Option { return func(s *serving.Settings) { s.Device = name } }

// WithPrecision scores in [score.PrecisionFP32], which is the default, or [score.PrecisionInt8].
// It also takes [training.PrecisionBF16], which is meant for a GPU.
func WithPrecision(name string) Option { return score.WithPrecision(name) }

// WithWorkers sets how many batches are run at once, as [score.WithWorkers] does.
func WithWorkers(n int) Option { return score.WithWorkers(n) }

// WithLogger names a logger for the warning that one of a GPU's fast operators failed its check and is not used.
func WithLogger(logger *slog.Logger) Option { return func(s *serving.Settings) { s.Logger = logger } }

// Open loads the model in a folder.
func Open(dir string, options ...Option) (*Scorer, error) {
	return serving.OpenDir(dir, options, OpenFS)
}

// OpenFS loads the model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, options ...Option) (*Scorer, error) {
	service, err := answers.Open(fsys, serving.Apply(options), devices.Open)
	if err != nil {
		return nil, err
	}
	return &Scorer{service}, nil
}

// Score returns a score for each answer, in order, as [score.Scorer.Score] does.
func (s *Scorer) Score(ctx context.Context, answers []Answer) ([]Score, error) {
	return s.service.Score(ctx, answers)
}

// Explain returns each score with the spans of the answer that moved it, as [score.Scorer.Explain] does.
func (s *Scorer) Explain(ctx context.Context, answers []Answer) ([]score.Explanation, error) {
	return s.service.Explain(ctx, answers)
}

// Suggest chooses count answers of each item for a person to score next, as [score.Scorer.Suggest] does.
func (s *Scorer) Suggest(ctx context.Context, answers []Answer, count int) ([]score.Suggestion, error) {
	return s.service.Suggest(ctx, answers, count)
}

// Info describes the model, and where it runs.
func (s *Scorer) Info() score.Info { return s.service.Info() }

// Items lists the questions that the model scores.
func (s *Scorer) Items() []Item { return s.Info().Items }

// Close waits for the batches in progress and frees the model. It may be called more than once.
func (s *Scorer) Close() error {
	s.service.Close()
	return nil
}
