package pretrain

import (
	"cmp"
	"context"
)

const (
	electraLambda    = 50
	defaultTolerance = 0.05
)

// RTD is replaced-token discrimination. A small generator fills masked values with
// its samples, and the model says of each position whether it is as it was. Its
// defaults are those of Kim et al. on logs, and ELECTRA's on text.
type RTD struct {
	// Mask names the features to replace. Empty means token on text, and response
	// (or else correctness) on logs.
	Mask []string
	// Ratio is the share of positions to mask. Zero means 0.6 on logs and 0.15 on text.
	Ratio float64
	// Lambda weighs the discriminator's loss against the generator's. Zero means 1
	// on logs and 50 on text.
	Lambda float64
	// Tolerance is how near a continuous sample must be to count as original. Zero means 0.05.
	Tolerance float64
}

// DPA is the name that Kim et al. give to RTD on logs.
type DPA = RTD

// DPA60 is RTD with the discriminator's loss on the masked positions only.
type DPA60 RTD

func (o RTD) check() error {
	return cmp.Or(checkShare("ratio", o.Ratio), checkLambda(o.Lambda), checkShare("tolerance", o.Tolerance))
}

func (o RTD) masking(s Schema) (masking, error) {
	m, err := newMasking(s, o.Mask, o.Ratio)
	return m, cmp.Or(o.check(), err)
}

// Plan implements Objective.
func (o RTD) Plan(_ context.Context, s Schema) (Plan, error) {
	m, err := o.masking(s)
	if err != nil {
		return Plan{}, err
	}
	lambda := cmp.Or(o.Lambda, 1)
	if s.Modality == Text {
		lambda = cmp.Or(o.Lambda, electraLambda)
	}
	return Plan{
		Inputs:    m.inputs(),
		Generator: &Generator{Features: m.names(), Weight: 1, Tolerance: cmp.Or(o.Tolerance, defaultTolerance)},
		Heads:     []Head{{Name: "original", Kind: Originality, Weight: lambda}},
	}, nil
}

// Prepare implements Objective.
func (o RTD) Prepare(_ context.Context, s Schema, b Batch) (Task, error) {
	return o.prepare(s, b, everywhere)
}

func (o RTD) prepare(s Schema, b Batch, where func(selection) []int32) (Task, error) {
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
		Targets:   []Targets{{At: at, Count: float64(len(at))}},
		Fill:      m.fill(b, sel.chosen, m.generatorCount(sel, len(at))),
	}, nil
}

func (o DPA60) check() error { return RTD(o).check() }

// Plan implements Objective.
func (o DPA60) Plan(ctx context.Context, s Schema) (Plan, error) { return RTD(o).Plan(ctx, s) }

// Prepare implements Objective.
func (o DPA60) Prepare(_ context.Context, s Schema, b Batch) (Task, error) {
	return RTD(o).prepare(s, b, whereMasked)
}
