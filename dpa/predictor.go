package dpa

import (
	"context"
	"io/fs"
	"log/slog"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/serving"
)

// ErrClosed is the error of a call after [Predictor.Close].
var ErrClosed = predict.ErrClosed

// Predictor predicts test scores with a saved model, on a CPU or a GPU. It is safe for concurrent use.
//
// On a CPU it gives the same estimates as a [predict.Predictor].
// An app that needs no GPU should use that one, which links no libtorch.
type Predictor struct{ service *logs.Service }

// Option adjusts [Open] and [OpenFS]. The options of package [predict] apply too.
type Option = predict.Option

// WithDevice predicts on [training.DeviceAuto], which is the default, [training.DeviceCPU], [training.DeviceCUDA],
// or "cuda:N" for the GPU with that number.
func WithDevice(name string) Option { return func(s *serving.Settings) { s.Device = name } }

// WithPrecision predicts in [predict.PrecisionFP32], which is the default, or [predict.PrecisionInt8].
// It also takes [training.PrecisionBF16], which is meant for a GPU.
func WithPrecision(name string) Option { return predict.WithPrecision(name) }

// WithWorkers sets how many batches are run at once, as [predict.WithWorkers] does.
func WithWorkers(n int) Option { return predict.WithWorkers(n) }

// WithLogger names a logger for the warning that one of a GPU's fast operators failed its check and is not used.
func WithLogger(logger *slog.Logger) Option { return func(s *serving.Settings) { s.Logger = logger } }

// Open loads the model in a folder.
func Open(dir string, options ...Option) (*Predictor, error) {
	return serving.OpenDir(dir, options, OpenFS)
}

// OpenFS loads the model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, options ...Option) (*Predictor, error) {
	service, err := logs.Open(fsys, serving.Apply(options), devices.Open)
	if err != nil {
		return nil, err
	}
	return &Predictor{service}, nil
}

// Predict returns an estimate for each history, in order, as [predict.Predictor.Predict] does.
func (p *Predictor) Predict(ctx context.Context, histories []History) ([]Estimate, error) {
	return p.service.Predict(ctx, histories)
}

// Explain returns each estimate with the few things that moved it most, as [predict.Predictor.Explain] does.
func (p *Predictor) Explain(ctx context.Context, histories []History) ([]predict.Explanation, error) {
	return p.service.Explain(ctx, histories)
}

// NewSession starts to follow a student, to predict their next answer, as [predict.Predictor.NewSession] does.
func (p *Predictor) NewSession(ctx context.Context) (*Session, error) {
	return p.service.NewSession(ctx)
}

// Info describes the model, and where it runs.
func (p *Predictor) Info() predict.Info { return p.service.Info() }

// Close waits for the batches in progress and frees the model. It may be called more than once.
func (p *Predictor) Close() error {
	p.service.Close()
	return nil
}
