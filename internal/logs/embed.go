package logs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/serving"
	"github.com/edscore-go/edscore/pretrain"
)

// SavedEncoder describes one of the encoders in a folder.
type SavedEncoder struct {
	// Prefix is where the weights hold it.
	Prefix   string
	Encoding Encoding
	// Input and Copies say how its log was read.
	Input       json.RawMessage
	Copies      Copies
	KnowsScores bool
}

// MainEncoder prefers an encoder that has learned no scores. The encoding has no inputs if there is none.
func (m *Model) MainEncoder() SavedEncoder {
	needing := func(input method.Needs) int {
		return slices.IndexFunc(m.Outcomes, func(o *Outcome) bool { return o.Needs(input) })
	}
	of := func(part Provenance, prefix string, encoding Encoding) SavedEncoder {
		return SavedEncoder{Prefix: prefix, Encoding: encoding, Input: m.InputFor(part), Copies: part.Copies}
	}
	switch frozen, tuned := needing(method.Encoder), needing(method.Network); {
	case m.Pretrained != nil:
		return of(Provenance{Copies: m.Copies}, "", *m.Pretrained)
	case frozen >= 0:
		o := m.Outcomes[frozen]
		return of(o.Provenance, OutcomePrefix(frozen)+FrozenName+".", o.Frozen())
	case m.Next != nil:
		return of(m.Next.Provenance, NextEncoderPrefix, m.Next.Encoding)
	case tuned >= 0:
		o := m.Outcomes[tuned]
		saved := of(o.Provenance, OutcomePrefix(tuned)+MemberPrefix(0)+"encoder.", o.Finetuned())
		saved.KnowsScores = true
		return saved
	}
	return SavedEncoder{}
}

// Embedder gives the pooled states of a folder's main encoder. It is safe for concurrent use.
type Embedder struct {
	SavedEncoder
	model   *Model
	encoder Encoder
	device  ml.Device
}

// OpenEmbedder loads a model, a pre-trained encoder, or the last of those in a run's pretrained folder.
func OpenEmbedder(dir string, settings serving.Settings) (*Embedder, error) {
	dir = folder.LastStage(dir)
	read := ReadModel
	if serving.KindOf(dir) == encoderKind {
		read = ReadEncoder
	}
	m, weights, err := read(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	e := &Embedder{SavedEncoder: m.MainEncoder(), model: m}
	e.device, err = settings.Load(func(device ml.Device) error {
		if e.Encoding.Inputs == nil {
			return errors.New("the model predicts without an encoder; use its run's pretrained folder")
		}
		params := nn.NewParams(device, 0)
		root := params.Root().In(device.Precision()).From(nn.Below(weights, e.Prefix))
		e.encoder = NewEncoder(root, m.Codebook.Schema(m.Window), e.Encoding)
		return params.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return e, nil
}

// Size is the length of an embedding.
func (e *Embedder) Size() int { return e.Encoding.Tower.Hidden }

// Embed returns a vector for each history, in order.
func (e *Embedder) Embed(ctx context.Context, histories []history.History) (_ [][]float32, err error) {
	defer panics.Recover(&err)
	var examples Examples
	for _, h := range histories {
		if err := history.Check(h); err != nil {
			return nil, err
		}
		past, _ := e.model.Codebook.pastOf(h, e.Copies)
		examples.Add(e.model.Codebook, past, h.TakenAt, e.model.Window)
	}
	vectors := make([][]float32, len(histories))
	framedLength := func(i int) int { return examples.Length(i) + 1 }
	partSize := e.device.PartSize(TokensPerGiB)
	err = ml.InParts(ctx, e.device, len(histories), partSize, framedLength, func(b ml.Backend, start, end int) {
		var seqs pretrain.Sequences
		for i := start; i < end; i++ {
			first, last := examples.Seqs.Span(i)
			seqs.Append(examples.Seqs, first, last)
		}
		pooled := e.encoder.Pool(nn.Predicting(b), e.encoder.Framing.Frame(b, seqs))
		copy(vectors[start:end], slices.Collect(slices.Chunk(pooled.Float().Values(), e.Size())))
	})
	if err != nil {
		return nil, err
	}
	return vectors, nil
}

// Close waits for the calls in progress and frees the encoder.
func (e *Embedder) Close() { e.device.Close() }
