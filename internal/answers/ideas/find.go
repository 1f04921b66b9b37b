package ideas

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/ml"
)

// EnoughPieces is the number of word pieces beyond which more answers hardly improve the ideas.
const EnoughPieces = 16_000

// Find returns the ideas that recur in some different answers, and the features of those answers. Each word piece of a
// reference is an idea too. width is that of the states.
func Find(
	ctx context.Context, r ml.Runner, answers, references []States, width int, seed uint64,
) (s *Set, features [][]float32, err error) {
	s = &Set{mean: meanState(answers, width)}
	var clusterings [len(reaches)]*clustering
	for size, reach := range reaches {
		if clusterings[size], err = s.cluster(ctx, r, answers, reach, seed); err != nil {
			return nil, nil, err
		}
		s.centres[size] = clusterings[size].centres()
	}
	fromAnswers := len(s.centres[0]) / width
	for _, reference := range references {
		s.centres[0] = s.appendPhrases(s.centres[0], reference, reaches[0])
	}

	if features, err = s.strengths(ctx, r, answers); err != nil {
		return nil, nil, err
	}
	first := 0
	for size, c := range clusterings {
		for i := range answers {
			c.discountOwn(i, features[i][first:])
		}
		first += len(s.centres[size]) / width
	}
	if s.References, err = s.strengths(ctx, r, references); err != nil {
		return nil, nil, err
	}
	s.fitScales(features, first)
	for _, own := range slices.Concat(features, s.References) {
		s.standardise(own)
		s.furthest = max(s.furthest, dot(own, own))
	}
	s.fitPrior(features, fromAnswers, len(s.centres[0])/width)
	return s, features, nil
}

func meanState(answers []States, width int) []float32 {
	mean := make([]float32, width)
	pieces := 0
	for _, answer := range answers {
		for state := range slices.Chunk(answer, width) {
			addTo(mean, state, 1)
			pieces++
		}
	}
	for j := range mean {
		mean[j] /= float32(max(1, pieces))
	}
	return mean
}

func addTo(sum, vector []float32, factor float32) {
	for j, x := range vector {
		sum[j] += factor * x
	}
}

// fitScales centres each of so many ideas' strengths. It evens out their spreads halfway, so that a rare idea counts.
func (s *Set) fitScales(strengths [][]float32, ideas int) {
	const leastDeviation = 0.02
	column := make([]float64, len(strengths))
	s.offsets = make([]float32, ideas)
	s.scales = make([]float32, ideas)
	for idea := range ideas {
		for i, own := range strengths {
			column[i] = float64(own[idea])
		}
		mean, deviation := stat.PopMeanStdDev(column, nil)
		s.offsets[idea] = float32(mean)
		s.scales[idea] = float32(1 / math.Sqrt(deviation+leastDeviation))
	}
}

// fitPrior expects more credit of an answer that has more ideas, and above all more of those of the references, which
// are the ideas from first up to end.
func (s *Set) fitPrior(features [][]float32, first, end int) {
	// These are the correlations that are expected.
	const withAll, withReferences = 0.2, 0.35
	// Answers that follow one pattern hardly differ in their totals. So that another wording doesn't count as an
	// extreme, the totals are taken to spread by at least this share of the usual one.
	const leastSpread = 0.25
	s.Prior = make([]float64, s.Len())
	expect := func(correlation float64, first, end int) {
		totals := make([]float64, len(features))
		for i, own := range features {
			for _, x := range own[first:end] {
				totals[i] += float64(x)
			}
		}
		usual := float64(dot(s.offsets[first:end], s.scales[first:end]))
		if deviation := max(stat.PopStdDev(totals, nil), leastSpread*usual); deviation > 1e-3 {
			floats.AddConst(correlation/deviation, s.Prior[first:end])
		}
	}
	expect(withAll, 0, s.Len())
	expect(withReferences, first, end)
}
