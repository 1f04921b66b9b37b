package pretrain

import (
	"math/rand/v2"
	"slices"
)

// selection is the outcome of drawing positions from a batch.
type selection struct {
	// candidates are the positions that have something to predict, and chosen is
	// the ratio's share of them. Both are in increasing order.
	candidates, chosen []int32
	// rands holds, for each of chosen, its sequence's generator.
	rands []*rand.Rand
}

// choose draws each sequence's positions from its own seed. A sequence gets the
// ratio's share of its candidates, rounded up or down at random so that short ones
// aren't biased. Only when that leaves the whole batch with none do the other
// seeds matter: one position is then drawn from all the candidates.
func (m masking) choose(b Batch) (selection, error) {
	if err := b.Check(m.schema); err != nil {
		return selection{}, err
	}
	sel := selection{candidates: make([]int32, 0, b.Positions())}
	var allSeeds uint64
	for i := range b.Len() {
		first := len(sel.candidates)
		start, end := b.Span(i)
		for p := start; p < end; p++ {
			if m.isCandidate(b, p) {
				sel.candidates = append(sel.candidates, int32(p))
			}
		}
		own := sel.candidates[first:]
		r := b.Rand(i)
		// The conversion forbids a fused multiply-add, which would round differently on some CPUs.
		need := int(float64(m.ratio*float64(len(own))) + r.Float64())
		for j := 0; j < len(own) && need > 0; j++ {
			if r.IntN(len(own)-j) < need {
				sel.chosen = append(sel.chosen, own[j])
				sel.rands = append(sel.rands, r)
				need--
			}
		}
		allSeeds = splitMix(allSeeds ^ b.Seeds[i])
	}
	if len(sel.chosen) == 0 && len(sel.candidates) > 0 {
		r := newRand(allSeeds)
		sel.chosen = []int32{sel.candidates[r.IntN(len(sel.candidates))]}
		sel.rands = []*rand.Rand{r}
	}
	return sel, nil
}

func (m masking) isCandidate(b Batch, at int) bool {
	for _, f := range m.features {
		if b.Columns[f].States[at] != Present {
			continue
		}
		if m.schema.Modality != Text {
			return true
		}
		_, special := slices.BinarySearch(m.schema.Special, b.Columns[f].IDs[at])
		return !special
	}
	return false
}

// generatorCount is what divides the generator's loss, given what divides the main
// model's. Kim et al. sum both terms, so on logs they share a count and lambda
// keeps its meaning. ELECTRA averages each term over its own targets.
func (m masking) generatorCount(sel selection, mainCount int) int {
	if m.schema.Modality == Text {
		return len(sel.chosen)
	}
	return mainCount
}

// everywhere and whereMasked say where the main model's loss applies.
func everywhere(sel selection) []int32  { return sel.candidates }
func whereMasked(sel selection) []int32 { return sel.chosen }
