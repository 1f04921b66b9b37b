package pretrain

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
)

// bertShare is the share of BERT's targets that get a random value, and also the
// share that keep their own.
const bertShare = 0.1

// MLM is BERT's masked language modelling. It predicts the values at some
// positions, of which most are masked, some get a random value and some are kept.
type MLM struct {
	// Mask names the features to predict. Empty means token on text, and response
	// (or else correctness) on logs.
	Mask []string
	// Ratio is the share of positions to predict. Zero means 0.15.
	Ratio float64
	// Random and Keep are the shares of those that get a random value and that keep
	// their own. Nil means 0.1.
	Random, Keep *float64
}

func (o MLM) shares() (random, keep float64) {
	return *cmp.Or(o.Random, new(bertShare)), *cmp.Or(o.Keep, new(bertShare))
}

func (o MLM) check() error {
	random, keep := o.shares()
	err := cmp.Or(checkShare("ratio", o.Ratio), checkShare("random", random), checkShare("keep", keep))
	if err == nil && random+keep > 1 {
		return fmt.Errorf("random and keep add up to %v; together they can be at most 1", random+keep)
	}
	return err
}

func (o MLM) masking(s Schema) (masking, error) {
	m, err := newMasking(s, o.Mask, cmp.Or(o.Ratio, textRatio))
	return m, cmp.Or(o.check(), err)
}

// Plan implements Objective.
func (o MLM) Plan(_ context.Context, s Schema) (Plan, error) {
	m, err := o.masking(s)
	if err != nil {
		return Plan{}, err
	}
	random, keep := o.shares()
	return Plan{Inputs: m.inputs(), Heads: m.heads(1, 1-(random+keep))}, nil
}

// Prepare implements Objective.
func (o MLM) Prepare(_ context.Context, s Schema, b Batch) (Task, error) {
	m, err := o.masking(s)
	if err != nil {
		return Task{}, err
	}
	sel, err := m.choose(b)
	if err != nil {
		return Task{}, err
	}
	random, keep := o.shares()
	input := m.input(b, nil)
	for i, at := range sel.chosen {
		draw := sel.rands[i].Float64()
		switch {
		case draw < random:
			m.randomize(input, at, sel.rands[i])
		case draw >= random+keep:
			m.mask(input, at)
		}
	}
	return Task{Sequences: input, Targets: m.targets(b, sel.chosen)}, nil
}

// randomize gives the known values at a position uniformly random ones.
func (m masking) randomize(s Sequences, at int32, r *rand.Rand) {
	for _, f := range m.features {
		column, feature := s.Columns[f], m.schema.Features[f]
		if column.States[at] != Present {
			continue
		}
		if feature.Kind == Continuous {
			column.Values[at] = r.Float32()
		} else {
			column.IDs[at] = ordinaryID(feature.Size, m.schema.Special, r)
		}
	}
}

// ordinaryID draws an id below size that is not special.
func ordinaryID(size int, special []int32, r *rand.Rand) int32 {
	// Draw among the ordinary ids, then step over the special ones below the draw.
	id := int32(r.IntN(size - len(special)))
	for _, skipped := range special {
		if skipped > id {
			break
		}
		id++
	}
	return id
}
