package pretrain

import (
	"cmp"
	"context"
)

// AM is assessment modelling: it masks some features at some positions, and
// predicts them.
type AM struct {
	// Mask names the features to mask. Empty means token on text, and response (or
	// else correctness) on logs.
	Mask []string
	// Ratio is the share of positions to mask. Zero means 0.6 on logs and 0.15 on text.
	Ratio float64
	// Tower is the encoder to train. Kim et al. use Small; the default is Large, so
	// that a comparison with DPA is between models of one size.
	Tower Tower
}

func (o AM) check() error { return checkShare("ratio", o.Ratio) }

func (o AM) masking(s Schema) (masking, error) {
	m, err := newMasking(s, o.Mask, o.Ratio)
	return m, cmp.Or(o.check(), err, checkTower(s, o.Tower))
}

// Plan implements Objective.
func (o AM) Plan(_ context.Context, s Schema) (Plan, error) {
	m, err := o.masking(s)
	if err != nil {
		return Plan{}, err
	}
	return Plan{Inputs: m.inputs(), Tower: o.Tower, Heads: m.heads(1, 1)}, nil
}

// Prepare implements Objective.
func (o AM) Prepare(_ context.Context, s Schema, b Batch) (Task, error) {
	m, err := o.masking(s)
	if err != nil {
		return Task{}, err
	}
	sel, err := m.choose(b)
	if err != nil {
		return Task{}, err
	}
	return Task{Sequences: m.input(b, sel.chosen), Targets: m.targets(b, sel.chosen)}, nil
}
