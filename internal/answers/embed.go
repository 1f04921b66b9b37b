package answers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/edscore-go/edscore/internal/data/richtext"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/serving"
)

// Embedder gives the pooled states of a model's encoders. It is safe for concurrent use.
type Embedder struct {
	// Model has no items if it is only a pre-trained encoder.
	Model    *Model
	Networks []Network
	Device   ml.Device
}

// OpenEmbedder loads the encoders of the model at the root of a file system.
func OpenEmbedder(fsys fs.FS, settings serving.Settings) (*Embedder, error) {
	s, err := Open(fsys, settings)
	if err != nil {
		return nil, err
	}
	if len(s.networks) == 0 {
		s.Close()
		return nil, errors.New("the model scores without an encoder; use its run's pretrained folder, or its base")
	}
	s.batcher.Stop()
	return &Embedder{Model: s.model, Networks: s.networks, Device: s.device}, nil
}

// Size is the length of an embedding.
func (e *Embedder) Size() int { return e.Model.BERT.Hidden }

// Embed returns a vector for each answer, in order.
func (e *Embedder) Embed(ctx context.Context, answers []Answer) (_ [][]float32, err error) {
	defer panics.Recover(&err)
	sequences := make([][]Sequence, len(e.Networks))
	owners := make([][]int, len(e.Networks))
	for i, a := range answers {
		if err := richtext.CheckMarkup(a.Markup); err != nil {
			return nil, fmt.Errorf("answer %d: the markup %w", i+1, err)
		}
		encoder, sequence := e.encode(a)
		sequences[encoder] = append(sequences[encoder], sequence)
		owners[encoder] = append(owners[encoder], i)
	}
	vectors := make([][]float32, len(answers))
	for encoder, network := range e.Networks {
		pooled, err := network.Embeddings(ctx, e.Device, e.Device.PartSize(TokensPerGiB), sequences[encoder])
		if err != nil {
			return nil, err
		}
		for i, vector := range pooled {
			vectors[owners[encoder][i]] = stats.Convert[float32](vector)
		}
	}
	return vectors, nil
}

// encode returns the encoder that reads an answer's question, and the answer as that reads it. An answer to any other
// question is read alone by the first.
func (e *Embedder) encode(a Answer) (encoder int, s Sequence) {
	m := e.Model
	alone := &Item{}
	if len(m.Items) == 0 {
		return 0, m.Encode(alone, Plain(a, ""))
	}
	a = m.Read(a)
	switch it := m.firstItem(a); {
	case it != nil && it.Encoder != NoEncoder:
		return it.Encoder, m.Encode(it, a)
	case it != nil && it.Ideas != nil:
		return m.Ideas[*it.Ideas].Encoder, m.Encode(alone, a)
	}
	return 0, m.Encode(alone, a)
}

// Close waits for the calls in progress and frees the encoders.
func (e *Embedder) Close() { e.Device.Close() }
