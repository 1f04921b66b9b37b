package predict

import (
	"context"
	"io/fs"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/serving"
)

// ErrClosed is the error of a call after [Predictor.Close].
var ErrClosed = ml.ErrClosed

// Predictor predicts test scores with a saved model. It is safe for concurrent use.
type Predictor struct{ service *logs.Service }

func init() {
	logs.ServiceOf = func(predictor any) *logs.Service { return predictor.(*Predictor).service }
}

// Option adjusts [Open] and [OpenFS].
type Option func(*serving.Settings)

// The precisions that [WithPrecision] takes.
const (
	// PrecisionFP32 is the default.
	PrecisionFP32 = "fp32"
	// PrecisionInt8 rounds the weights and activations of the encoders' layers. It speeds up only a large model.
	PrecisionInt8 = "int8"
)

// WithPrecision predicts in [PrecisionFP32] or [PrecisionInt8].
func WithPrecision(name string) Option { return func(s *serving.Settings) { s.Precision = name } }

// WithThreads sets the most threads that run the network at once, for all calls together. The default is GOMAXPROCS.
func WithThreads(n int) Option { return func(s *serving.Settings) { s.Threads = &n } }

// WithWorkers sets how many batches are run at once. By default there is one for each thread.
func WithWorkers(n int) Option { return func(s *serving.Settings) { s.Workers = &n } }

// Open loads the model in a folder, such as the model folder of an edscore run.
func Open(dir string, options ...Option) (*Predictor, error) {
	return serving.OpenDir(dir, options, OpenFS)
}

// OpenFS loads the model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, options ...Option) (*Predictor, error) {
	service, err := logs.Open(fsys, serving.Apply(options))
	if err != nil {
		return nil, err
	}
	return &Predictor{service}, nil
}

// Predict returns an estimate for each history, in order. An estimate doesn't depend on the other histories.
// A history that is empty, too long or has unseen exercises is not an error: its own estimate has a note.
//
// Small calls from many goroutines share batches. If ctx is cancelled, Predict returns after the batches in progress.
func (p *Predictor) Predict(ctx context.Context, histories []History) ([]Estimate, error) {
	estimates, err := p.service.Predict(ctx, histories)
	return lists.Map(estimates, estimateFrom), err
}

// Explain is [Predictor.Predict] with the few things that moved each estimate most. It predicts
// each history again with one thing at a time made typical, so it takes ten to thirty times as long.
func (p *Predictor) Explain(ctx context.Context, histories []History) ([]Explanation, error) {
	explanations, err := p.service.Explain(ctx, histories)
	return lists.Map(explanations, explanationFrom), err
}

// WithExercises returns a predictor whose sessions also know some exercises, such as those written since training. A
// new one is placed by its features and its wording, if the model learned from those. Closing either predictor closes
// both.
func (p *Predictor) WithExercises(ctx context.Context, exercises []Exercise) (*Predictor, error) {
	service, err := p.service.WithExercises(ctx, exercises)
	if err != nil {
		return nil, err
	}
	return &Predictor{service}, nil
}

// Close waits for the batches in progress and frees the model. It may be called more than once.
func (p *Predictor) Close() error {
	p.service.Close()
	return nil
}
