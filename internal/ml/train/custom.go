package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/panics"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
)

// A custom head's loss needs the outputs of the whole batch before any part can be run backward. So the parts are
// first rehearsed: run forward only, with the dropout that they will have again, as in GradCache (Gao et al.). A
// process alone doesn't rehearse the first part that has targets, since that is in time with its own outputs.

// customLoss is a custom head's loss in one step.
type customLoss struct {
	evaluate func(pretrain.Outputs) (pretrain.Loss, error)
	targets  pretrain.Targets
	// weight multiplies the loss.
	weight float64
	width  int
	// outputs has a row for each of the targets. The parts fill it in.
	outputs []float32
	loss    pretrain.Loss
}

// customShare is one part's share of a custom loss.
type customShare struct {
	*customLoss
	// rows says which of the whole task's targets the part has.
	rows []int
	// first is set for the share that is run first, which evaluates the loss for all.
	first bool
}

// addCustom shares a custom head's targets among the parts.
func (c *cutTask) addCustom(ctx context.Context, h int, t pretrain.Targets) {
	head := c.model.plan.Heads[h]
	width := head.Width(c.model.Framing.Schema)
	loss := &customLoss{
		evaluate: func(out pretrain.Outputs) (pretrain.Loss, error) { return head.Evaluate(ctx, out) },
		targets:  t,
		weight:   c.model.weight * head.Weight,
		width:    width,
		outputs:  make([]float32, len(t.At)*width),
	}
	c.custom = append(c.custom, loss)
	for i, at := range t.At {
		p, row := c.locate(at, head.Level)
		own := &p.targets[h]
		own.at = append(own.at, row)
		own.custom.customLoss = loss
		own.custom.rows = append(own.custom.rows, i)
	}
	if i := slices.IndexFunc(c.parts, func(p *part) bool { return len(p.targets[h].at) > 0 }); i >= 0 {
		c.parts[i].targets[h].custom.first = true
	}
}

// needsRehearsal reports whether a loss is evaluated, here or on another rank, before the part's turn.
func (p *part) needsRehearsal(rank Rank) bool {
	return slices.ContainsFunc(p.targets, func(t targets) bool {
		return len(t.custom.rows) > 0 && (!t.custom.first || rank.size() > 1)
	})
}

// rehearse records a part's outputs for the custom heads.
func (m *termModel) rehearse(pass *nn.Pass, p *part) {
	states, _, _ := m.forward(pass, p)
	for h, t := range p.targets {
		if len(t.custom.rows) > 0 {
			t.custom.record(m.outputs[h].of(states[h]))
		}
	}
}

func (s customShare) record(out ml.Tensor) {
	values := out.Values()
	for i, row := range s.rows {
		copy(s.outputs[row*s.width:], values[i*s.width:(i+1)*s.width])
	}
}

// lossOf returns the part's share of the loss, as a tensor whose gradient at the outputs is the objective's.
func (s customShare) lossOf(b ml.Backend, out ml.Tensor) ml.Tensor {
	if s.first {
		s.record(out)
		if err := s.evaluateAll(); err != nil {
			panics.Fail("%w", err)
		}
	}
	gradient := make([]float32, 0, len(s.rows)*s.width)
	for _, row := range s.rows {
		gradient = append(gradient, s.loss.Gradient[row]...)
	}
	share := s.loss.Value * float64(len(s.rows)) / float64(len(s.targets.At))
	zero := out.Sub(out.Detach()).Mul(b.Floats(gradient, len(s.rows), s.width)).Sum()
	return zero.Shift(share).Scale(s.weight)
}

func (l *customLoss) evaluateAll() (err error) {
	if slices.ContainsFunc(l.outputs, func(x float32) bool { return !finite(float64(x)) }) {
		return errors.New("training diverged (a head's outputs are not finite); use a lower learning_rate")
	}
	l.loss, err = l.evaluate(outputsOf(l.outputs, l.width, l.targets))
	return err
}

func outputsOf(values []float32, width int, t pretrain.Targets) pretrain.Outputs {
	return pretrain.Outputs{Rows: slices.Collect(slices.Chunk(values, width)), Targets: t}
}

// gatherOutputs rehearses the parts that need it, and gets the other ranks' outputs. A rank that begins a step afresh
// does so alone, so it keeps what the ranks have exchanged.
func (t *trainer) gatherOutputs(work Work, precision ml.Precision) error {
	for i, outputs := range t.exchanged {
		copy(work.custom[i].outputs, outputs)
	}
	for _, r := range work.rehearsals {
		err := t.Params.Backward(precision, func(b ml.Backend) ml.Tensor {
			r.run(t.pass(b, r.part))
			return stackLosses(b, nil, len(t.Heads))
		})
		if err != nil {
			return err
		}
	}
	if t.exchanged != nil {
		return nil
	}
	return t.session.together(func(g ml.Group) {
		for _, loss := range work.custom {
			g.SumFloats(loss.outputs)
			t.exchanged = append(t.exchanged, loss.outputs)
		}
	})
}

// lossMarks returns each custom head's loss on fixed outputs. They tell apart two stages whose tasks are the same and
// whose losses are not. They are rounded, since ranks may differ in the last bits.
func lossMarks(ctx context.Context, s pretrain.Schema, plan pretrain.Plan, task pretrain.Task) ([]any, error) {
	var marks []any
	for i, term := range plan.Terms() {
		for h, head := range term.Plan.Heads {
			t := task.Terms()[i].Targets[h]
			if head.Kind != pretrain.Custom || len(t.At) == 0 {
				continue
			}
			width := head.Width(s)
			values := make([]float32, len(t.At)*width)
			rng := seed.Rand(0, "loss marks")
			for j := range values {
				values[j] = float32(rng.NormFloat64())
			}
			loss, err := head.Evaluate(ctx, outputsOf(values, width, t))
			if err != nil {
				return nil, err
			}
			marks = append(marks, fmt.Sprintf("%.4g", loss.Value))
		}
	}
	return marks, nil
}
