package method

import (
	"math"
	"slices"
	"strconv"
)

// Scale holds the scores that a [Graded] target can have.
type Scale struct {
	Levels []string `json:"levels"`
	// Values has the number of each level, rising. It is nil for labels that have no order.
	Values []float64 `json:"values,omitempty"`
	// Resolution is set if the scores are a quantity, such as 1.37. The levels are then a few points along
	// it, and a prediction is any multiple of Resolution between the first and the last.
	Resolution float64 `json:"grain,omitempty"`
}

// ParseScore reads a score that is a finite number.
func ParseScore(score string) (float64, bool) {
	x, err := strconv.ParseFloat(score, 64)
	isFinite := err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
	return x + 0, isFinite // Adding 0 turns −0 into 0.
}

// Ordered reports whether the levels run from worst to best.
func (s Scale) Ordered() bool { return s.Values != nil }

// Numeric reports whether the levels are numbers, and not labels.
func (s Scale) Numeric() bool {
	_, ok := ParseScore(s.Levels[0])
	return ok
}

// Level returns the index of a label, or of the level nearest to a number. It is −1 for any other score.
func (s Scale) Level(score string) int {
	if x, ok := ParseScore(score); ok && s.Numeric() {
		return s.Nearest(x)
	}
	return slices.Index(s.Levels, score)
}

// Nearest returns the index of the level that is nearest to a number, or on a tie the lower one.
func (s Scale) Nearest(x float64) int {
	above, _ := slices.BinarySearch(s.Values, x)
	if above == 0 {
		return 0
	}
	if above == len(s.Values) || x-s.Values[above-1] <= s.Values[above]-x {
		return above - 1
	}
	return above
}

// round returns the score on the scale that is nearest to a number.
func (s Scale) round(x float64) float64 {
	if s.Resolution == 0 {
		return s.Values[s.Nearest(x)]
	}
	lowest := s.Values[0]
	highest := s.Values[len(s.Values)-1]
	multiple := s.Resolution * math.Round(x/s.Resolution)
	return DropRoundingError(min(max(multiple, lowest), highest))
}

// Includes reports whether every level of another scale of labels is one of this scale's.
func (s Scale) Includes(other Scale) bool {
	return !slices.ContainsFunc(other.Levels, func(label string) bool { return s.Level(label) < 0 })
}

// Value returns a level's number, or for a label its index.
func (s Scale) Value(level int) float64 {
	if s.Ordered() {
		return s.Values[level]
	}
	return float64(level)
}

// FormatScore writes a number as a level's name.
func FormatScore(x float64) string { return strconv.FormatFloat(DropRoundingError(x), 'f', -1, 64) }

// DropRoundingError rounds a number to 12 digits, so that 0.1 + 0.2 is 0.3.
func DropRoundingError(x float64) float64 {
	rounded, _ := ParseScore(strconv.FormatFloat(x, 'g', 12, 64))
	return rounded
}

// Step returns the largest distance of which 1 and every level are multiples, or zero if that is below a hundredth.
// It counts 1 because a scale of 0, 2 and 4 may have a 1 that no training answer got.
func (s Scale) Step() float64 {
	step := int64(100) // This is in hundredths.
	for _, value := range s.Values {
		hundredths := 100 * math.Abs(value)
		whole := math.Round(hundredths)
		if math.Abs(whole-hundredths) > 1e-6 || whole > 1e15 {
			return 0
		}
		step = greatestCommonDivisor(step, int64(whole))
	}
	return float64(step) / 100
}

func greatestCommonDivisor(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// ScaleOf has a level for each of some rising values.
func ScaleOf(values []float64) (s Scale) {
	for _, x := range values {
		s.Levels = append(s.Levels, FormatScore(x))
		s.Values = append(s.Values, DropRoundingError(x))
	}
	return s
}
