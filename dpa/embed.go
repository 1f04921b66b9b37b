package dpa

import (
	"context"

	"github.com/edscore-go/edscore/dpa/predict"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/training"
)

// Embedder turns histories into vectors, for use in other tools. It is safe for concurrent use.
type Embedder struct{ encoder *logs.Embedder }

// OpenEmbedder loads the encoder of a model, or one that [Result.SavePretrained] wrote. Of a model's encoders it
// prefers the pre-trained one, which has learned no scores. The options and the device are those of [Open].
func OpenEmbedder(dir string, options ...predict.Option) (*Embedder, error) {
	automatic := []predict.Option{WithDevice(training.DeviceAuto)}
	encoder, err := logs.OpenEmbedder(dir, serving.Apply(append(automatic, options...)))
	if err != nil {
		return nil, err
	}
	return &Embedder{encoder}, nil
}

// Embed returns the encoder's pooled state for each history, in order. That is of the latest interactions before its
// TakenAt that fit in the model's window.
func (e *Embedder) Embed(ctx context.Context, histories []History) ([][]float32, error) {
	return e.encoder.Embed(ctx, histories)
}

// Close waits for the calls in progress and frees the encoder. It may be called more than once.
func (e *Embedder) Close() error {
	e.encoder.Close()
	return nil
}
