package pretrain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// sumTolerance is how far from 1 the probabilities of a soft target may add up to.
const sumTolerance = 1e-3

func (t Targets) check(s Schema, h Head, in Sequences) error {
	limit := in.Positions()
	if h.Level == PerSequence {
		limit = in.Len()
	}
	if h.Kind == Custom {
		return cmp.Or(checkBelow(h.Level.String(), t.At, limit), t.checkCustom(h))
	}
	if err := t.checkShape(h.Kind); err != nil {
		return err
	}
	err := cmp.Or(
		checkBelow(h.Level.String(), t.At, limit),
		checkWithin("weight", t.Weights, 0, math.MaxFloat32),
		checkCount(t.Count, len(t.At)),
	)
	if err != nil {
		return err
	}
	switch h.Kind {
	case Classify:
		return t.checkClasses(s, h)
	case SoftClassify:
		return cmp.Or(t.checkClasses(s, h), t.checkProbabilities())
	case Regress:
		return checkWithin("value", t.Values, -math.MaxFloat32, math.MaxFloat32)
	case Binary:
		return checkWithin("value", t.Values, 0, 1)
	case Contrast:
		return t.checkGroups(limit)
	case Rank:
		return t.checkPairs(limit)
	default:
		return nil
	}
}

func (t Targets) checkShape(kind HeadKind) error {
	targets := len(t.At)
	var ids, values int
	switch kind {
	case Classify, Contrast, Rank:
		ids = targets
	case Regress, Binary:
		values = targets
	case SoftClassify:
		listed := max(1, len(t.IDs)/max(1, targets))
		ids = targets * listed
		values = ids
		if targets > 0 && (len(t.IDs) != ids || len(t.Values) != values) {
			return fmt.Errorf("wrong shape: %d ids and %d values for %d soft targets; every target must list "+
				"equally many classes, each with an id and a probability", len(t.IDs), len(t.Values), targets)
		}
	}
	if len(t.IDs) != ids || len(t.Values) != values {
		return fmt.Errorf("wrong shape: %d ids and %d values for %d targets of kind %v; want %d and %d",
			len(t.IDs), len(t.Values), targets, kind, ids, values)
	}
	if len(t.Weights) != 0 && len(t.Weights) != targets {
		return fmt.Errorf("wrong shape: %d weights for %d targets", len(t.Weights), targets)
	}
	return nil
}

func (t Targets) checkClasses(s Schema, h Head) error {
	if h.Tied() {
		return checkBelow("id", t.IDs, s.Features[s.Index(h.Feature)].Size)
	}
	return checkBelow("class", t.IDs, h.Classes)
}

func (t Targets) checkProbabilities() error {
	if len(t.At) == 0 {
		return nil
	}
	if err := checkWithin("probability", t.Values, 0, 1); err != nil {
		return err
	}
	target := 0
	for probabilities := range slices.Chunk(t.Values, len(t.Values)/len(t.At)) {
		sum := 0.0
		for _, p := range probabilities {
			sum += float64(p)
		}
		if math.Abs(sum-1) > sumTolerance {
			return fmt.Errorf("the probabilities of target %d add up to %.4g, not 1; divide them by their sum",
				target, sum)
		}
		target++
	}
	return nil
}

func (t Targets) checkGroups(sequences int) error {
	seen := make([]bool, sequences)
	for _, at := range t.At {
		if seen[at] {
			return fmt.Errorf("sequence %d is listed twice, so it would be its own match", at)
		}
		seen[at] = true
	}
	return checkBelow("group", t.IDs, math.MaxInt32)
}

func (t Targets) checkPairs(sequences int) error {
	for i, higher := range t.At {
		if t.IDs[i] == higher {
			return fmt.Errorf("target %d ranks sequence %d above itself", i, higher)
		}
	}
	return checkBelow("lower sequence", t.IDs, sequences)
}

// checkCustom leaves the shape to the objective, unless the conformance suite has to tell one target from the next.
func (t Targets) checkCustom(h Head) error {
	targets := max(1, len(t.At))
	if h.Hidden > 0 && (len(t.IDs)%targets != 0 || len(t.Values)%targets != 0) {
		return fmt.Errorf("wrong shape: %d ids and %d values for %d targets; with a hidden share, every target must "+
			"have equally many", len(t.IDs), len(t.Values), len(t.At))
	}
	if len(t.Weights) != 0 && len(t.Weights) != len(t.At) {
		return fmt.Errorf("wrong shape: %d weights for %d targets", len(t.Weights), len(t.At))
	}
	return cmp.Or(
		checkWithin("value", t.Values, -math.MaxFloat32, math.MaxFloat32),
		checkWithin("weight", t.Weights, 0, math.MaxFloat32),
		checkCount(t.Count, 0),
	)
}
