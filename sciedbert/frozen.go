package sciedbert

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// fitHeads returns the weights of an encoder that stays as it is, with heads from ridge regression on its embeddings.
func (t *trainer) fitHeads(ctx context.Context, from *checkpoint, f fold, task encoderTask) (nn.Arrays, error) {
	build := func(root nn.Path) { task.model.NewNetwork(task.encoder, t.sources(root, from, task)) }
	arrays, err := nn.Outline(t.Seed, build)
	if err != nil {
		return nil, err
	}
	key := schedule.Fingerprint(folder.Weights(arrays), task.model.BERT, task.model.Pooling, identify(task.train))
	heads, err := store.Remember(
		t.session.Cache(),
		key,
		func() (nn.Arrays, error) { return t.regressHeads(ctx, f, task, arrays) },
	)
	maps.Copy(arrays, heads)
	return arrays, err
}

// regressHeads returns the weights of the heads. It changes those that the arrays have.
func (t *trainer) regressHeads(ctx context.Context, f fold, task encoderTask, arrays nn.Arrays) (nn.Arrays, error) {
	t.Log.Info(fmt.Sprintf("%s: the frozen encoder reads %d answers", f.label(task.name), len(task.train)))
	examples := flatten(task.train)
	var embeddings [][]float64
	err := t.withScorer(task, arrays, func(n answers.Network, device ml.Device, partSize int) (err error) {
		embeddings, err = n.Embeddings(ctx, device, partSize, sequencesOf(examples))
		return err
	})
	if err != nil {
		return nil, err
	}

	byHead := map[int][]int{}
	for i, e := range examples {
		byHead[e.Item.Offset] = append(byHead[e.Item.Offset], i)
	}
	width := task.model.BERT.Hidden
	for offset, members := range byHead {
		levels := len(examples[members[0]].target)
		weight := arrays[answers.HeadWeights].Data[offset*width : (offset+levels)*width]
		bias := arrays[answers.HeadBiases].Data[offset : offset+levels]
		var directions [][]float64
		if t.entails { // The head starts as the classifier of entailment, whose rows are known to matter.
			directions = slices.Collect(slices.Chunk(stats.Convert[float64](weight), width))
		}
		lines, err := fitHead(ctx, stats.Pick(examples, members), stats.Pick(embeddings, members), directions)
		if err != nil {
			return nil, err
		}
		for level, line := range lines {
			bias[level] = float32(line.Parameters[0])
			copy(weight[level*width:], stats.Convert[float32](line.Weights()))
		}
	}
	return nn.Arrays{
		answers.HeadWeights: arrays[answers.HeadWeights],
		answers.HeadBiases:  arrays[answers.HeadBiases],
	}, nil
}

// fitHead returns the logit of each level, as a linear function of an embedding. The directions may be nil.
// An embedding's projection on each is one more input, which is scaled up so that it is hardly penalised.
func fitHead(ctx context.Context, examples []example, embeddings, directions [][]float64) ([]linear.Model, error) {
	const emphasis, penalty = 3, 0.7
	width := len(embeddings[0])
	data := linear.RidgeData{
		Inputs:  width + len(directions),
		Shares:  lists.Map(examples, func(e example) []float64 { return e.target }),
		Values:  examples[0].Item.Values,
		Units:   lists.Map(examples, func(e example) string { return fmt.Sprint(e.IDs) }),
		Penalty: penalty,
	}
	data.Parts = method.Deal(data.Units)
	for _, embedding := range embeddings {
		project := func(direction []float64) float64 { return emphasis * floats.Dot(direction, embedding) }
		data.Rows = append(data.Rows, linear.DenseRow(slices.Concat(embedding, lists.Map(directions, project))))
	}
	fitted, _, err := data.Fit(ctx)
	if err != nil {
		return nil, err
	}
	lines := make([]linear.Model, len(data.Shares[0]))
	for level := range lines {
		// The projections are linear in the embedding, so their weights fold into its own.
		line := fitted.Line(level)
		for j, direction := range directions {
			floats.AddScaled(line.Weights()[:width], emphasis*line.Weights()[width+j], direction)
		}
		line.Parameters = line.Parameters[:1+width]
		lines[level] = line
	}
	return lines, nil
}
