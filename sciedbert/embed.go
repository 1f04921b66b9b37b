package sciedbert

import (
	"context"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/pretrained"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/sciedbert/score"
	"github.com/edscore-go/edscore/training"
)

// Embedder turns answers into vectors, for use in other tools. It is safe for concurrent use.
type Embedder struct{ encoders *answers.Embedder }

// OpenEmbedder loads a model, an encoder that [Result.SavePretrained] wrote, or any base, which it may [Fetch].
// The options and the device are those of [Open].
func OpenEmbedder(ctx context.Context, source string, options ...score.Option) (*Embedder, error) {
	automatic := []score.Option{WithDevice(training.DeviceAuto)}
	encoders, err := pretrained.OpenEmbedder(ctx, source, serving.Apply(append(automatic, options...)))
	if err != nil {
		return nil, err
	}
	return &Embedder{encoders}, nil
}

// Embed returns the encoder's pooled state for each answer, in order. That is of as much of the answer's start as the
// encoder takes. A model uses the encoder that scores the answer's question, so two questions' vectors can be compared
// only if they share one.
func (e *Embedder) Embed(ctx context.Context, texts []Answer) ([][]float32, error) {
	return e.encoders.Embed(ctx, lists.Map(texts, func(a Answer) answers.Answer { return a }))
}

// Close waits for the calls in progress and frees the encoders. It may be called more than once.
func (e *Embedder) Close() error {
	e.encoders.Close()
	return nil
}
