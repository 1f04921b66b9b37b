package method

import (
	"math"
	"slices"
	"strconv"
	"testing"
)

func scaleUpTo(highest int) (s Scale) {
	for value := range highest + 1 {
		s.Levels = append(s.Levels, strconv.Itoa(value))
		s.Values = append(s.Values, float64(value))
	}
	return s
}

func TestOnALongScaleANearScoreIsRight(t *testing.T) {
	even := func(s Scale, level int, value float64) Choice {
		even := slices.Repeat([]float64{1 / float64(len(s.Levels))}, len(s.Levels))
		return Choice{Level: level, Value: value, P: even}
	}
	quantity := scaleUpTo(6)
	quantity.Resolution = 0.01
	for name, c := range map[string]struct {
		scale       Scale
		value, want float64
	}{
		"six levels":          {scaleUpTo(5), 2, 1.0 / 6},
		"a tenth is one step": {scaleUpTo(10), 5, 3.0 / 11},
		"at an end":           {scaleUpTo(20), 20, 3.0 / 21},
		"a quantity":          {quantity, 2.4, 1.2 / 7},
	} {
		if got := c.scale.Target().ChanceOfRight(even(c.scale, int(c.value), c.value)); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
