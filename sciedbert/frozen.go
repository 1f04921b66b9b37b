//go:build cgo

package sciedbert

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/ridge"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// fitHeads returns the weights of an encoder that stays as it is, with heads from ridge regression on its embeddings.
func (r *trainer) fitHeads(ctx context.Context, from *checkpoint, f fold, t task) (nn.Arrays, error) {
	arrays, err := nn.Outline(r.Seed, func(root nn.Path) { t.model.NewNetwork(t.encoder, r.start(root, from, t)) })
	if err != nil {
		return nil, err
	}
	r.Log.Info(fmt.Sprintf("%s: the frozen encoder reads %d answers", f.label(t.name), len(t.train)))
	t.train = flatten(t.train)
	var embeddings [][]float64
	err = r.withScorer(t, arrays, func(n answers.Network, device ml.Device, partSize int) (err error) {
		embeddings, err = n.Embeddings(ctx, device, partSize, sequences(t.train))
		return err
	})
	if err != nil {
		return nil, err
	}
	byHead := map[int][]int{}
	for i, e := range t.train {
		byHead[e.Item.Offset] = append(byHead[e.Item.Offset], i)
	}
	width := t.model.BERT.Hidden
	weight, bias := arrays[answers.HeadWeights].Data, arrays[answers.HeadBiases].Data
	for offset, members := range byHead {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		levels := len(t.train[members[0]].target)
		own := weight[offset*width:][:levels*width]
		var matched [][]float64
		if r.entails {
			matched = rowsOf(own, width)
		}
		for level, line := range fitHead(stats.Pick(t.train, members), stats.Pick(embeddings, members), matched) {
			bias[offset+level] = float32(line.Intercept)
			for j, x := range line.Weights {
				own[level*width+j] = float32(x)
			}
		}
	}
	return arrays, nil
}

// fitHead returns the logit of each level. The directions, which may be nil, are known to matter, and so are hardly penalised.
func fitHead(examples []example, embeddings, directions [][]float64) (lines []ridge.Line) {
	const emphasis = 3
	width := len(embeddings[0])
	rows, shares := make([][]ridge.Entry, len(examples)), make([][]float64, len(examples))
	for i, embedding := range embeddings {
		for j, x := range embedding {
			rows[i] = append(rows[i], ridge.Entry{Feature: j, Value: x})
		}
		for j, direction := range directions {
			rows[i] = append(rows[i], ridge.Entry{Feature: width + j, Value: emphasis * floats.Dot(direction, embedding)})
		}
		shares[i] = examples[i].target
	}
	fitted := ridge.Fit(rows, width+len(directions), shares, examples[0].Item.Values)
	for level := range shares[0] {
		line := fitted.Line(level)
		for j, direction := range directions {
			floats.AddScaled(line.Weights[:width], emphasis*line.Weights[width+j], direction)
		}
		line.Weights = line.Weights[:width]
		lines = append(lines, line)
	}
	return lines
}

func rowsOf(matrix []float32, width int) [][]float64 {
	rows := make([][]float64, len(matrix)/width)
	for i, x := range matrix {
		rows[i/width] = append(rows[i/width], float64(x))
	}
	return rows
}
