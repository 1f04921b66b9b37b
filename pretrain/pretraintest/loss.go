package pretraintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edscore-go/edscore/pretrain"
)

const (
	// nudge is how far an output is moved each way. It is large enough for a loss that is computed in float32.
	nudge = 1.0 / 128
	// slopeTolerance is the share by which a gradient may differ from the measured slope.
	slopeTolerance = 0.02
	// rounding is the error of a loss in float32, as a share of it.
	rounding = 3e-7
	// The outputs that are tried are some with the steepest gradients and some at random, which finds those left out.
	steepestTried, othersTried = 16, 48
)

// checkLosses tries each custom head's loss on every sample, and its gradient on the first that has targets.
func (s *subject) checkLosses(ctx context.Context) error {
	for h, head := range s.plan.Heads {
		if head.Kind != pretrain.Custom {
			continue
		}
		checks := []func(context.Context, pretrain.Head, pretrain.Outputs) error{checkRepeatable, checkGradient}
		for _, sample := range samples(s.schema) {
			task, err := s.prepare(ctx, sample.batch)
			if err != nil {
				return err
			}
			if len(task.Targets[h].At) == 0 {
				continue
			}
			for _, check := range checks {
				if err := check(ctx, head, randomOutputs(head.Width(s.schema), task.Targets[h])); err != nil {
					return fmt.Errorf("%s: %w", sample.name, err)
				}
			}
			checks = checks[:1]
		}
	}
	return nil
}

// randomOutputs is the same in every call, and shares no memory with the targets.
func randomOutputs(width int, t pretrain.Targets) pretrain.Outputs {
	r := rand.New(rand.NewPCG(1, 2))
	out := pretrain.Outputs{Targets: pretrain.Targets{
		At:      slices.Clone(t.At),
		IDs:     slices.Clone(t.IDs),
		Values:  slices.Clone(t.Values),
		Weights: slices.Clone(t.Weights),
		Count:   t.Count,
	}}
	for range t.At {
		row := make([]float32, width)
		for j := range row {
			row[j] = float32(r.NormFloat64())
		}
		out.Rows = append(out.Rows, row)
	}
	return out
}

func checkRepeatable(ctx context.Context, head pretrain.Head, out pretrain.Outputs) error {
	original := randomOutputs(len(out.Rows[0]), out.Targets)
	first, err := head.Evaluate(ctx, out)
	if err != nil {
		return err
	}
	if where := difference(out, original); where != "" {
		return fmt.Errorf("the loss of head %q changed %s in what it was given", head.Name, where)
	}
	second, err := head.Evaluate(ctx, out)
	if err != nil {
		return err
	}
	if where := difference(first, second); where != "" {
		return fmt.Errorf("two losses of head %q on the same outputs differ in %s; draw what is random in Prepare, "+
			"and pass it in the targets", head.Name, where)
	}
	return nil
}

// checkGradient holds the gradient to finite differences. It may lie anywhere between the slopes on the two sides,
// so a loss may have corners, as a hinge does.
func checkGradient(ctx context.Context, head pretrain.Head, out pretrain.Outputs) error {
	loss, err := head.Evaluate(ctx, out)
	if err != nil {
		return err
	}
	for _, cell := range cellsToTry(loss.Gradient) {
		output := &out.Rows[cell.row][cell.column]
		original := *output
		var slopes [2]float64
		for side, step := range []float32{-nudge, nudge} {
			*output = original + step
			moved, err := head.Evaluate(ctx, out)
			if err != nil {
				return err
			}
			slopes[side] = (moved.Value - loss.Value) / float64(*output-original)
		}
		*output = original

		low, high := min(slopes[0], slopes[1]), max(slopes[0], slopes[1])
		gradient := float64(loss.Gradient[cell.row][cell.column])
		allowance := slopeTolerance*math.Abs(gradient) + 2*rounding*max(1, math.Abs(loss.Value))/nudge
		if gradient < low-allowance || gradient > high+allowance {
			return fmt.Errorf("head %q gives the gradient %.3g for output %d of target %d, but finite differences of "+
				"its loss give %.3g", head.Name, gradient, cell.column, cell.row, (low+high)/2)
		}
	}
	return nil
}

type cell struct{ row, column int }

func cellsToTry(gradient [][]float32) []cell {
	var cells []cell
	for i, row := range gradient {
		for j := range row {
			cells = append(cells, cell{i, j})
		}
	}
	steepness := func(c cell) float64 { return math.Abs(float64(gradient[c.row][c.column])) }
	slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(steepness(b), steepness(a)) })
	others := cells[min(len(cells), steepestTried):]
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	return cells[:min(len(cells), steepestTried+othersTried)]
}

// compareLosses holds each custom head's loss on a task to that of another subject with the same plan.
func (s *subject) compareLosses(ctx context.Context, other *subject, task pretrain.Task) error {
	for i, term := range s.plan.Terms() {
		for h, head := range term.Plan.Heads {
			t := task.Terms()[i].Targets[h]
			if head.Kind != pretrain.Custom || len(t.At) == 0 {
				continue
			}
			out := randomOutputs(head.Width(s.schema), t)
			a, errA := head.Evaluate(ctx, out)
			b, errB := other.plan.Terms()[i].Plan.Heads[h].Evaluate(ctx, out)
			if err := errors.Join(errA, errB); err != nil {
				return err
			}
			if where := difference(a, b); where != "" {
				return fmt.Errorf("the losses of head %q differ in %s", head.Name, where)
			}
		}
	}
	return nil
}
