package dpa

import (
	"context"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/pretrain"
)

// forPretraining describes an encoder to the trainer.
func forPretraining(e logs.Encoder) train.Tower {
	return train.Tower{
		Width: e.Spec.Hidden,
		Encode: func(pass *nn.Pass, in nn.Input, rows ml.Tensor, pool bool) (states, pooled ml.Tensor) {
			allStates, allPooled := e.Encode(pass, in)
			if rows != nil {
				states = allStates().Rows(rows)
			}
			if pool {
				pooled = allPooled()
			}
			return states, pooled
		},
		Tied: func(p nn.Path, feature int) train.Output {
			leave := nn.NewLinear(p, e.Spec.Hidden, e.Spec.Embedding)
			return func(h ml.Tensor) ml.Tensor { return e.Embedding.Logits(feature, leave.Forward(h)) }
		},
	}
}

// A forwardFunc runs a network on framed sequences, and returns a row for each.
type forwardFunc = func(*nn.Pass, nn.Input) ml.Tensor

// infer returns a network's row for each sequence, without dropout or gradients.
func infer(
	ctx context.Context, runner ml.Runner, framing nn.Framing, forward forwardFunc, seqs pretrain.Sequences,
) (rows [][]float64, err error) {
	err = inParts(ctx, runner, seqs, func(b ml.Backend, first, end int) {
		in := framing.Frame(b, between(seqs, first, end))
		rows = append(rows, logs.RowsOf(forward(nn.Predicting(b), in))...)
	})
	return rows, err
}

// inParts calls f, in order, on runs of sequences that each fit in the device's memory.
func inParts(
	ctx context.Context, runner ml.Runner, seqs pretrain.Sequences, f func(b ml.Backend, first, end int),
) error {
	return ml.InParts(ctx, runner, seqs.Len(), runner.PartSize(logs.TokensPerGiB), spansOf(seqs).framedLength, f)
}
