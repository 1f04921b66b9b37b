// Package ownloss has objectives with losses of their own, for tests.
package ownloss

import (
	"context"
	"math"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

// Instead is an objective whose heads of one kind are custom heads instead, with the same outputs and targets.
type Instead struct {
	pretrain.Objective
	Kind pretrain.HeadKind
	Loss pretrain.LossFunction
	// Outputs is the size of the projection, for a head that has no classes and is not tied.
	Outputs int
}

// Classifying gives the objective's classify heads their own cross-entropy.
func Classifying(o pretrain.Objective) Instead {
	return Instead{Objective: o, Kind: pretrain.Classify, Loss: CrossEntropy{}}
}

// Plan implements pretrain.Objective.
func (o Instead) Plan(ctx context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	plan, err := o.Objective.Plan(ctx, s)
	for _, term := range plan.Terms() {
		for h := range term.Plan.Heads {
			if head := &term.Plan.Heads[h]; head.Kind == o.Kind {
				head.Kind = pretrain.Custom
				head.Loss = o.Loss
				head.Outputs = max(head.Classes, o.Outputs)
				head.Classes = 0
			}
		}
	}
	return plan, err
}

// Func is a function as a pretrain.LossFunction.
type Func func(context.Context, pretrain.Outputs) (pretrain.Loss, error)

// Loss implements pretrain.LossFunction.
func (f Func) Loss(ctx context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
	return f(ctx, out)
}

// CrossEntropy is the loss of a classify head whose targets have no weights.
type CrossEntropy struct{}

// Loss implements pretrain.LossFunction.
func (CrossEntropy) Loss(_ context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
	loss := out.Zero()
	count := out.Targets.Count
	for i, logits := range out.Rows {
		highest := float64(slices.Max(logits))
		total := 0.0
		for _, logit := range logits {
			total += math.Exp(float64(logit) - highest)
		}
		logTotal := highest + math.Log(total)
		for class, logit := range logits {
			slope := math.Exp(float64(logit) - logTotal)
			if class == int(out.Targets.IDs[i]) {
				loss.Value += (logTotal - float64(logit)) / count
				slope--
			}
			loss.Gradient[i][class] = float32(slope / count)
		}
	}
	return loss, nil
}

// Spread couples every target with every other: it is the mean squared distance of the rows from their mean.
type Spread struct{}

// Loss implements pretrain.LossFunction.
func (Spread) Loss(_ context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
	loss := out.Zero()
	n := float64(len(out.Rows))
	for j := range out.Rows[0] {
		mean := 0.0
		for _, row := range out.Rows {
			mean += float64(row[j]) / n
		}
		for i, row := range out.Rows {
			distance := float64(row[j]) - mean
			loss.Value += distance * distance / n
			loss.Gradient[i][j] = float32(2 * distance / n)
		}
	}
	return loss, nil
}
