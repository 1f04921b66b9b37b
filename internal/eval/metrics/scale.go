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
	if len(declared) < 2 || len(declared) > 3 || !(declared[0] < declared[1]) || math.IsInf(declared[1]-declared[0], 0) {
		return nil, errors.New("give the lowest and the highest score, and perhaps a step, as in [0, 5] or [0, 5, 0.5]")
	}
	s := &Scale{Min: declared[0], Max: declared[1]}
	if len(declared) == 3 {
		s.Step = declared[2]
		steps := (s.Max - s.Min) / s.Step
		if !(steps >= 1) || !(math.Abs(steps-math.Round(steps)) <= 0.05) {
			return nil, fmt.Errorf("steps of %g don't lead from %g to %g", s.Step, s.Min, s.Max)
		}
		s.Step = (s.Max - s.Min) / math.Round(steps) // a third may be written as 0.333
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
		return Stray(scores), "lies far from the other scores, as a code or a sum would; " +
			"if it means no score, list it in data.missing, and if it is a score, give the lowest and highest as data.scale"
	}
	index = slices.IndexFunc(scores, func(x float64) bool { return !math.IsNaN(x) && !scale.Holds(x) })
	return index, fmt.Sprintf("is off the scale of %s; if it means no score, list it in data.missing, or else correct it or data.scale", scale)
}

// Holds reports whether a score lies between the scale's ends.
func (s Scale) Holds(score float64) bool { return score >= s.Min && score <= s.Max }

func (s Scale) String() string { return fmt.Sprintf("%g to %g", s.Min, s.Max) }

const (
	// minOrdinary scores must lie together before one can be called a stray.
	minOrdinary = 5
	// minStrayGap is the gap up to which two scores may just be the ends of a short scale.
	minStrayGap = 5
)

// Stray returns the index of a score that lies so far from the others that it is likely a code, such as 99
// or −9, or a sum. It returns −1 if there is none. NaN is a missing score.
//
// A high stray lies above the rest by several times their own reach from zero, or by less if it is all nines.
// A low one is negative, since zero and what follows it are scores on any scale.
func Stray(scores []float64) int {
	sorted := slices.DeleteFunc(slices.Clone(scores), math.IsNaN)
	slices.Sort(sorted)
	values := slices.Compact(slices.Clone(sorted))
	for i := 1; i < len(values); i++ {
		below, above, gap := values[:i], values[i:], values[i]-values[i-1]
		if gap <= minStrayGap {
			continue
		}
		countBelow, _ := slices.BinarySearch(sorted, values[i])
		reach := values[i-1] - min(0, values[0])
		times := 5.0
		if strings.Trim(fmt.Sprint(values[i]), "9") == "" {
			times = 1.5
		}
		if isMainPart(below, above, countBelow) && gap > times*reach {
			return slices.Index(scores, values[i])
		}
		farBelowZero := values[i] >= 0 && -values[i-1] > values[len(values)-1]/2
		if farBelowZero && isMainPart(above, below, len(sorted)-countBelow) && gap > 3*widestGap(above) {
			return slices.Index(scores, values[i-1])
		}
	}
	return -1
}

// isMainPart reports whether some distinct values, which so many scores have, look more like a scale than the others do.
func isMainPart(values, others []float64, count int) bool {
	return len(values) >= max(2, len(others)) && count >= minOrdinary
}

func widestGap(sorted []float64) (widest float64) {
	for i := 1; i < len(sorted); i++ {
		widest = max(widest, sorted[i]-sorted[i-1])
	}
	return widest
}

// CriterionName names the item that scores one criterion of a question.
func CriterionName(question, criterion string) string {
	if question == "" || criterion == "" {
		return question + criterion
	}
	return question + "/" + criterion
}
