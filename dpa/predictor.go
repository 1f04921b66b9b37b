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

// Predictor is [predict.Predictor], and can also use a GPU. On a CPU the two give the same estimates.
// An app that needs no GPU should use that one, which links no libtorch.
type Predictor struct{ service *logs.Service }

// Option adjusts [Open] and [OpenFS]. Those of package predict apply too.
type Option = predict.Option

// WithDevice predicts on "auto" (the default), "cpu", "cuda" or "cuda:N".
func WithDevice(name string) Option { return func(s *serving.Settings) { s.Device = name } }

// WithPrecision is [predict.WithPrecision], and also takes "bf16", which is meant for a GPU.
func WithPrecision(name string) Option { return predict.WithPrecision(name) }

// WithWorkers is [predict.WithWorkers].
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

// Predict is [predict.Predictor.Predict].
func (p *Predictor) Predict(ctx context.Context, histories []History) ([]Estimate, error) {
	return p.service.Predict(ctx, histories)
}

// Explain is [predict.Predictor.Explain].
func (p *Predictor) Explain(ctx context.Context, histories []History) ([]predict.Explanation, error) {
	return p.service.Explain(ctx, histories)
}

// NewSession is [predict.Predictor.NewSession].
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
