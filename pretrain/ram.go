package pretrain

import (
	"cmp"
	"context"
)

// RAM is replaced assessment modelling (Kim et al., section 5.7). A small generator
// fills masked values with its samples, and the model predicts the originals there.
type RAM struct {
	// Mask names the features to replace. Empty means token on text, and response
	// (or else correctness) on logs.
	Mask []string
	// Ratio is the share of positions to mask. Zero means 0.6 on logs and 0.15 on text.
	Ratio float64
	// Lambda weighs the model's loss against the generator's. Zero means 1.
	Lambda float64
}

// AAM is all-tokens assessment modelling: RAM with a prediction at every position.
type AAM RAM

func (o RAM) check() error { return cmp.Or(checkShare("ratio", o.Ratio), checkLambda(o.Lambda)) }

func (o RAM) masking(s Schema) (masking, error) {
	m, err := newMasking(s, o.Mask, o.Ratio)
	return m, cmp.Or(o.check(), err)
}

// Plan implements Objective.
func (o RAM) Plan(_ context.Context, s Schema) (Plan, error) {
	m, err := o.masking(s)
	if err != nil {
		return Plan{}, err
	}
	return o.plan(m, 1), nil
}

func (o RAM) plan(m masking, hidden float64) Plan {
	return Plan{
		Inputs:    m.inputs(),
		Generator: &Generator{Features: m.names(), Weight: 1},
		Heads:     m.heads(cmp.Or(o.Lambda, 1), hidden),
	}
}

// Prepare implements Objective.
func (o RAM) Prepare(_ context.Context, s Schema, b Batch) (Task, error) {
	return o.prepare(s, b, whereMasked)
}

func (o RAM) prepare(s Schema, b Batch, where func(selection) []int32) (Task, error) {
	m, err := o.masking(s)
	if err != nil {
		return Task{}, err
	}
	sel, err := m.choose(b)
	if err != nil {
		return Task{}, err
	}
	at := where(sel)
	return Task{
		Sequences: m.input(b, sel.chosen),
		Targets:   m.targets(b, at),
		Fill:      m.fill(b, sel.chosen, m.generatorCount(sel, len(at))),
	}, nil
}

func (o AAM) check() error { return RAM(o).check() }

// Plan implements Objective.
func (o AAM) Plan(_ context.Context, s Schema) (Plan, error) {
	m, err := RAM(o).masking(s)
	if err != nil {
		return Plan{}, err
	}
	return RAM(o).plan(m, m.ratio), nil
}

// Prepare implements Objective.
func (o AAM) Prepare(_ context.Context, s Schema, b Batch) (Task, error) {
	return RAM(o).prepare(s, b, everywhere)
}
