package answers

import (
	"math"
	"slices"
	"strconv"
)

// Scale holds the scores that an item can get.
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
	return x + 0, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) // adding 0 turns −0 into 0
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
		return s.nearest(x)
	}
	return slices.Index(s.Levels, score)
}

func (s Scale) nearest(x float64) int {
	i, _ := slices.BinarySearch(s.Values, x)
	if i == len(s.Values) || i > 0 && x-s.Values[i-1] <= s.Values[i]-x {
		return i - 1
	}
	return i
}

// Value returns a level's number, or for a label its index.
func (s Scale) Value(level int) float64 {
	if s.Ordered() {
		return s.Values[level]
	}
	return float64(level)
}

// FormatScore writes a number as a level's name, without the error of its arithmetic.
func FormatScore(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	return strconv.FormatFloat(rounded+0, 'f', -1, 64)
}
