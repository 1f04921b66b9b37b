package score

import (
	"context"
	"io/fs"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/serving"
)

// ErrClosed is the error of a call after [Scorer.Close].
var ErrClosed = ml.ErrClosed

// Scorer scores answers with a saved model. It is safe for concurrent use.
type Scorer struct{ service *answers.Service }

// Option adjusts [Open] and [OpenFS].
type Option func(*serving.Settings)

// The precisions that [WithPrecision] takes.
const (
	// PrecisionFP32 is the default.
	PrecisionFP32 = "fp32"
	// PrecisionInt8 rounds the encoder's weights and activations, and takes less time and memory.
	PrecisionInt8 = "int8"
)

// WithPrecision scores in [PrecisionFP32] or [PrecisionInt8].
func WithPrecision(name string) Option { return func(s *serving.Settings) { s.Precision = name } }

// WithThreads sets the most threads that run the network at once, for all calls together. The default is GOMAXPROCS.
func WithThreads(n int) Option { return func(s *serving.Settings) { s.Threads = &n } }

// WithWorkers sets how many batches are scored at once. By default there is one for each thread.
func WithWorkers(n int) Option { return func(s *serving.Settings) { s.Workers = &n } }

// WithReviewBelow sends an answer for review if its confidence is below the given one, which is from 0 to 1. That
// replaces the model's own rules for [ReasonLowConfidence] and [ReasonNotReady]. An unusual answer is still sent.
func WithReviewBelow(confidence float64) Option {
	return func(s *serving.Settings) { s.ReviewBelow = &confidence }
}

// Open loads the model in a folder, such as the model folder of an edscore run.
func Open(dir string, options ...Option) (*Scorer, error) {
	return serving.OpenDir(dir, options, OpenFS)
}

// OpenFS loads the model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, options ...Option) (*Scorer, error) {
	service, err := answers.Open(fsys, serving.Apply(options))
	if err != nil {
		return nil, err
	}
	return &Scorer{service}, nil
}

// Score returns a score for each answer, in order. A score doesn't depend on the other answers.
// An answer that is empty, too long or to an unknown item is not an error: its own score has a note.
//
// Small calls from many goroutines share batches. If ctx is cancelled, Score returns after the batches in progress.
func (s *Scorer) Score(ctx context.Context, answers []Answer) ([]Score, error) {
	scores, err := s.service.Score(ctx, forService(answers))
	return lists.Map(scores, scoreFrom), err
}

// Explain is [Scorer.Score] with the spans of each answer that raised or lowered its score.
// It scores each answer again without one span at a time, so it takes up to twenty times as long.
func (s *Scorer) Explain(ctx context.Context, answers []Answer) ([]Explanation, error) {
	explanations, err := s.service.Explain(ctx, forService(answers))
	return lists.Map(explanations, explanationFrom), err
}

// Suggest chooses count answers of each item for a person to score next: typical ones, among
// those that the model is unsure of.
// It passes over blank answers, repeats, and those that the model was trained on.
func (s *Scorer) Suggest(ctx context.Context, answers []Answer, count int) ([]Suggestion, error) {
	suggestions, err := s.service.Suggest(ctx, forService(answers), count)
	return lists.Map(suggestions, suggestionFrom), err
}

// Close waits for the batches in progress and frees the model. It may be called more than once.
func (s *Scorer) Close() error {
	s.service.Close()
	return nil
}
