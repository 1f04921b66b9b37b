package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Scale is the lowest and the highest score, and the step between score points if that is known.
type Scale struct{ Min, Max, Step float64 }

// NewScale checks a declared scale: the lowest score, the highest, and perhaps a step. It returns nil for none.
func NewScale(declared []float64) (*Scale, error) {
	if len(declared) == 0 {
		return nil, nil
	}
	errForm := errors.New("give the lowest and the highest score, and perhaps a step, as in [0, 5] or [0, 5, 0.5]")
	if len(declared) != 2 && len(declared) != 3 {
		return nil, errForm
	}
	s := &Scale{Min: declared[0], Max: declared[1]}
	if !(s.Min < s.Max) || math.IsInf(s.Max-s.Min, 0) {
		return nil, errForm
	}
	if len(declared) == 3 {
		steps := (s.Max - s.Min) / declared[2]
		if !(steps >= 1) || !(math.Abs(steps-math.Round(steps)) <= 0.05) {
			return nil, fmt.Errorf("steps of %g don't lead from %g to %g", declared[2], s.Min, s.Max)
		}
		s.Step = (s.Max - s.Min) / math.Round(steps) // A third may be written as 0.333.
	}
	return s, nil
}

// Scales holds what data.scale and data.scales declare.
type Scales struct {
	common *Scale
	byItem map[string]*Scale
}

// NewScales checks the scale of all items, and those of the items that differ. An error begins with the setting's key.
func NewScales(common []float64, byItem map[string][]float64) (s Scales, err error) {
	if s.common, err = NewScale(common); err != nil {
		return s, fmt.Errorf("data.scale: %w", err)
	}
	s.byItem = map[string]*Scale{}
	for _, item := range slices.Sorted(maps.Keys(byItem)) {
		if s.byItem[item], err = NewScale(byItem[item]); err != nil {
			return s, fmt.Errorf("data.scales.%s: %w", item, err)
		}
	}
	return s, nil
}

// Of returns an item's scale, or nil if none is declared.
func (s Scales) Of(item string) *Scale { return cmp.Or(s.byItem[item], s.common) }

// Misfit returns the index of one of an item's scores that is off its scale, or without a scale is a [Stray],
// and what to say after naming it. The index is −1 if all the scores fit.
func (s Scales) Misfit(item string, scores []float64) (index int, complaint string) {
	scale := s.Of(item)
	if scale == nil {
		return Stray(scores), "lies far from the other scores, as a code or a sum would; if it means no score, " +
			"list it in data.missing, and if it is a score, give the lowest and highest as data.scale"
	}
	index = slices.IndexFunc(scores, func(x float64) bool { return !math.IsNaN(x) && !scale.holds(x) })
	return index, fmt.Sprintf("is off the scale of %s; if it means no score, list it in data.missing, "+
		"or else correct it or data.scale", scale)
}

// holds reports whether a score lies between the scale's ends.
func (s Scale) holds(score float64) bool { return score >= s.Min && score <= s.Max }

func (s Scale) String() string { return fmt.Sprintf("%g to %g", s.Min, s.Max) }

const (
	// minOrdinary scores must lie together before one can be called a stray.
	minOrdinary = 5
	// minStrayGap is the gap up to which two scores may just be the ends of a short scale.
	minStrayGap = 5
)

// Stray returns the index of a score that lies so far from the others that it is likely a code, such as 99
// or −9, or a sum. It returns −1 if there is none. NaN is a missing score.
func Stray(scores []float64) int {
	sorted := slices.DeleteFunc(slices.Clone(scores), math.IsNaN)
	slices.Sort(sorted)
	distinct := slices.Compact(slices.Clone(sorted))
	for i := 1; i < len(distinct); i++ {
		below, above := distinct[:i], distinct[i:]
		if above[0]-below[i-1] <= minStrayGap {
			continue
		}
		countBelow, _ := slices.BinarySearch(sorted, above[0])
		if isMainPart(below, above, countBelow) && isFarAbove(above[0], below) {
			return slices.Index(scores, above[0])
		}
		if isMainPart(above, below, len(sorted)-countBelow) && isFarBelow(below[i-1], above) {
			return slices.Index(scores, below[i-1])
		}
	}
	return -1
}

// isFarAbove reports whether a value lies above some sorted scores by several times their own reach from zero.
// Less is enough for a value that is all nines.
func isFarAbove(value float64, sorted []float64) bool {
	highest := sorted[len(sorted)-1]
	reach := highest - min(0, sorted[0])
	times := 5.0
	if strings.Trim(fmt.Sprint(value), "9") == "" {
		times = 1.5
	}
	return value-highest > times*reach
}

// isFarBelow reports whether a value lies far below zero, and far below some sorted scores that are not negative.
// No other value counts, since zero and what follows it are scores on any scale.
func isFarBelow(value float64, sorted []float64) bool {
	lowest := sorted[0]
	highest := sorted[len(sorted)-1]
	return lowest >= 0 && -value > highest/2 && lowest-value > 3*widestGap(sorted)
}

// isMainPart reports whether some distinct values look more like a scale than the others do.
// count is the number of scores that have one of those values.
func isMainPart(values, others []float64, count int) bool {
	return len(values) >= max(2, len(others)) && count >= minOrdinary
}

func widestGap(sorted []float64) (widest float64) {
	for i := 1; i < len(sorted); i++ {
		widest = max(widest, sorted[i]-sorted[i-1])
	}
	return widest
}
