//go:build cgo

package dpa

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/pretrain"
)

// forPretraining describes an encoder to the trainer.
func forPretraining(e logs.Encoder) train.Tower {
	return train.Tower{
		Width: e.Spec.Hidden,
		Encode: func(pass *nn.Pass, in nn.Input, rows ml.Tensor, pool bool) (states, pooled ml.Tensor) {
			allStates, allPooled := e.Tower(pass, e.Embedding.Forward(pass, in), in.Seqs)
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

// framedLength returns a function that gives the rows of a sequence, with its cls.
func framedLength(seqs pretrain.Sequences) func(i int) int {
	return func(i int) int { return int(seqs.Offsets[i+1]-seqs.Offsets[i]) + 1 }
}

// between returns the sequences from first up to end.
func between(seqs pretrain.Sequences, first, end int) (run pretrain.Sequences) {
	for i := first; i < end; i++ {
		start, end := seqs.Span(i)
		run.Append(seqs, start, end)
	}
	return run
}

// subset returns the listed sequences.
func subset(seqs pretrain.Sequences, which []int) (picked pretrain.Sequences) {
	for _, i := range which {
		start, end := seqs.Span(i)
		picked.Append(seqs, start, end)
	}
	return picked
}

// ask returns f's row for each of some questions, in a list that has room for all questions.
func (t *trainer) ask(l *outcomeData, framing nn.Framing, f func(*nn.Pass, nn.Input) ml.Tensor, questions []int) [][]float64 {
	const encodedAtOnce = 1024
	rows := make([][]float64, len(l.questions))
	for some := range slices.Chunk(questions, encodedAtOnce) {
		var examples logs.Examples
		l.eachPast(some, func(_ int, p logs.Past) { examples.Add(l.codebook, p, l.window) })
		for j, row := range t.apply(framing, f, examples.Seqs) {
			rows[some[j]] = row
		}
	}
	return rows
}

// apply returns f's row for each sequence, without dropout or gradients. It is not cut short, since a step is saved only when whole.
func (t *trainer) apply(framing nn.Framing, f func(*nn.Pass, nn.Input) ml.Tensor, seqs pretrain.Sequences) (rows [][]float64) {
	runner := torch.Inline{Device: t.session.Device}
	part := func(b ml.Backend, first, end int) {
		in := framing.Frame(b, between(seqs, first, end))
		rows = append(rows, logs.RowsOf(f(nn.Predicting(b), in))...)
	}
	if err := ml.InParts(context.Background(), runner, seqs.Len(), runner.PartSize(logs.TokensPerGiB), framedLength(seqs), part); err != nil {
		ml.Fail("%w", err)
	}
	return rows
}
