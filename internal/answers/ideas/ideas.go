// Package ideas finds what recurs in the answers to a question, and measures which of that an answer has.
//
// It reads the states that a frozen encoder gives an answer's word pieces. A phrase is the mean state of a few pieces
// in a row, and an idea is the centre of like phrases from several answers. A rubric gives points for ideas, which the
// mean of a whole answer's states would blur.
package ideas

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
)

// reaches has, for each size of phrase, how many word pieces it takes on either side of its middle one.
var reaches = [...]int{0, 1, 2}

// States has a vector for each word piece of an answer, end to end.
type States []float32

// Set is the ideas of one question. It is safe for concurrent use.
type Set struct {
	// mean is the mean state, from which phrases are measured.
	mean []float32
	// centres has the ideas of each size of phrase, as unit vectors end to end.
	centres [len(reaches)][]float32
	// An idea's feature is its strength less its offset, times its scale.
	offsets, scales []float32
	// furthest is the greatest squared length of the features of the texts that the ideas were found in.
	furthest float32

	// Prior has weights by which the features predict credit before any score is known, in standard deviations.
	// References has the features of each reference. Unscored may have those of unscored answers. None is stored.
	Prior      []float64
	References [][]float32
	Unscored   *linear.Pool
}

// Len returns the number of ideas.
func (s *Set) Len() int { return len(s.offsets) }

// Width returns that of the states which it reads.
func (s *Set) Width() int { return len(s.mean) }

// Features says how far each answer has each idea, beside the usual answer. An answer's don't depend on the others.
func (s *Set) Features(ctx context.Context, r ml.Runner, answers []States) ([][]float32, error) {
	all, err := s.strengths(ctx, r, answers)
	for _, features := range all {
		s.standardise(features)
		s.fade(features)
	}
	return all, err
}

// fade draws towards the usual answer one that lies far beyond all that the ideas were found in. Its features say only
// that it is worded differently, and a regression would take them for strong evidence.
func (s *Set) fade(features []float32) {
	const margin = 2
	if beyond := dot(features, features) / (margin * s.furthest); beyond > 1 {
		for i := range features {
			features[i] /= beyond
		}
	}
}

func (s *Set) standardise(strengths []float32) {
	for i := range strengths {
		strengths[i] = (strengths[i] - s.offsets[i]) * s.scales[i]
	}
}

// piecesAtOnce bounds the phrases that are compared with the ideas together.
const piecesAtOnce = 2048

// strengths returns, for each answer and idea, the [strength] of the answer's nearest phrase.
func (s *Set) strengths(ctx context.Context, r ml.Runner, answers []States) ([][]float32, error) {
	all := make([][]float32, len(answers))
	length := func(i int) int { return max(1, len(answers[i])/s.Width()) }
	err := ml.InParts(ctx, r, len(answers), piecesAtOnce, length, func(b ml.Backend, start, end int) {
		offsets := []int64{0}
		for i := start; i < end; i++ {
			offsets = append(offsets, offsets[i-start]+int64(length(i)))
			all[i] = nil
		}
		for size, centres := range s.centres {
			if len(centres) == 0 {
				continue
			}
			var phrases []float32
			for _, answer := range answers[start:end] {
				phrases = s.appendPhrases(phrases, answer, reaches[size])
			}
			nearest := b.Pack(offsets).Max(s.cosines(b, phrases, centres)).Values()
			count := len(centres) / s.Width()
			for j, cosine := range nearest {
				all[start+j/count] = append(all[start+j/count], strength(cosine))
			}
		}
	})
	return all, err
}

// strength keeps a close match, and next to nothing of a loose one.
func strength(cosine float32) float32 { return max(0, cosine*cosine*cosine) }

// cosines returns a row for each phrase, with a column for each centre.
func (s *Set) cosines(b ml.Backend, phrases, centres []float32) ml.Tensor {
	matrix := func(values []float32) ml.Tensor { return b.Floats(values, len(values)/s.Width(), s.Width()) }
	return matrix(phrases).Linear(matrix(centres), nil).Float()
}

// appendPhrases adds a unit vector for the phrase around each word piece. An empty answer has one phrase of zeros.
func (s *Set) appendPhrases(phrases []float32, answer States, reach int) []float32 {
	width := s.Width()
	pieces := len(answer) / width
	start := len(phrases)
	phrases = append(phrases, make([]float32, max(1, pieces)*width)...)
	for at := range pieces {
		phrase := phrases[start+at*width:][:width]
		for near := max(0, at-reach); near <= min(pieces-1, at+reach); near++ {
			for j, x := range answer[near*width:][:width] {
				phrase[j] += x - s.mean[j]
			}
		}
		normalise(phrase)
	}
	return phrases
}

// normalise gives a vector the length 1, unless it is all zeros.
func normalise(vector []float32) {
	scale := float32(1 / max(1e-6, math.Sqrt(float64(dot(vector, vector)))))
	for j := range vector {
		vector[j] *= scale
	}
}

func dot(a, b []float32) (total float32) {
	for j, x := range a {
		total += x * b[j]
	}
	return total
}

// Vectors returns it as named lists of numbers, for [Set.Load].
func (s *Set) Vectors() map[string][]float32 {
	vectors := map[string][]float32{"mean": s.mean, "offsets": s.offsets, "scales": s.scales, "furthest": {s.furthest}}
	for size, centres := range s.centres {
		vectors[centresName(size)] = centres
	}
	return vectors
}

func centresName(size int) string { return fmt.Sprint("centres.", 2*reaches[size]+1) }

// Load undoes [Set.Vectors], for states of the given width.
func (s *Set) Load(vectors map[string][]float32, width int) error {
	*s = Set{mean: vectors["mean"], offsets: vectors["offsets"], scales: vectors["scales"]}
	values := 0
	for size := range s.centres {
		s.centres[size] = vectors[centresName(size)]
		values += len(s.centres[size])
	}
	isRagged := func(centres []float32) bool { return len(centres)%width != 0 }
	if s.Width() != width || len(s.scales) != s.Len() || values != s.Len()*width || len(vectors["furthest"]) != 1 ||
		slices.ContainsFunc(s.centres[:], isRagged) {
		return errors.New("the ideas' parts don't fit together")
	}
	s.furthest = vectors["furthest"][0]
	return nil
}

// Gist returns the mean of an answer's states.
func (s States) Gist(width int) []float32 { return meanState([]States{s}, width) }

// Coverage returns, for each answer, how near its nearest word piece comes to each word piece of a phrase.
func (s *Set) Coverage(ctx context.Context, r ml.Runner, phrase States, answers []States) ([][]float32, error) {
	own := Set{mean: s.mean}
	own.centres[0] = s.appendPhrases(nil, phrase, reaches[0])
	return own.strengths(ctx, r, answers)
}
