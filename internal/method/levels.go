package method

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
)

// Levels is a [Graded] target whose levels run from worst to best. It blends as labels do.
type Levels struct {
	Labels
	Scale
}

// Stretch rescales an expected score, which varies less than human scores do. The prediction is the level nearest to
// Mean + Slope·(expected score − Mean) + Shift. If Slope is zero, it is the likeliest level.
type Stretch struct {
	Mean  float64 `json:"mean"`
	Slope float64 `json:"stretch"`
	Shift float64 `json:"shift,omitempty"`
	// Flatten, from 0 up to 1, evens out the probabilities before a score is expected of them. That score then follows
	// the evidence all along the scale, and owes less to how common each level was among a few labels.
	Flatten float64 `json:"flatten,omitempty"`
	// MinOdds passes over a level that is less than that many times as likely as the likeliest.
	MinOdds float64 `json:"min_odds,omitempty"`
}

// Expected returns the score that a stretch starts from.
func (s Stretch) Expected(p, values []float64) float64 {
	if s.Flatten == 0 {
		return floats.Dot(p, values)
	}
	flat := lists.Map(p, func(p float64) float64 { return math.Pow(p, 1-s.Flatten) })
	return floats.Dot(flat, values) / floats.Sum(flat)
}

// Choose picks the level that the stretch points to.
func (s Levels) Choose(p []float64, stretch Stretch) Choice {
	level := floats.MaxIdx(p)
	if stretch.Slope == 0 {
		return Choice{Level: level, Value: s.Values[level], P: p}
	}
	rescaled := stretch.Mean + stretch.Slope*(stretch.Expected(p, s.Values)-stretch.Mean) + stretch.Shift
	least := stretch.MinOdds * p[level]
	if value := s.round(rescaled); p[s.Nearest(value)] >= least {
		return Choice{Level: s.Nearest(value), Value: value, P: p}
	}
	for other, value := range s.Values {
		if p[other] >= least && math.Abs(value-rescaled) < math.Abs(s.Values[level]-rescaled) {
			level = other
		}
	}
	return Choice{Level: level, Value: s.Values[level], P: p}
}

// ChanceOfRight counts a near miss as right on a scale of many levels.
func (s Levels) ChanceOfRight(c Choice) (chance float64) {
	const fewLevels, nearShare = 6, 0.1 // Near means within that share of the range.
	if len(s.Levels) <= fewLevels {
		return c.P[c.Level]
	}
	span := s.Values[len(s.Values)-1] - s.Values[0]
	for level, p := range c.P {
		distance := math.Abs(s.Values[level] - c.Value)
		if s.Resolution == 0 {
			chance += p * stats.Indicator(DropRoundingError(distance) <= DropRoundingError(nearShare*span))
			continue
		}
		// A level of a quantity stands for all the scores that are nearest to it.
		step := span / float64(len(s.Levels)-1)
		low := max(s.Values[level]-step/2, s.Values[0])
		high := min(s.Values[level]+step/2, s.Values[len(s.Values)-1])
		overlap := min(high, c.Value+nearShare*span) - max(low, c.Value-nearShare*span)
		chance += p * max(0, overlap) / (high - low)
	}
	return chance
}

// Agreement is the quadratic weighted kappa.
func (Levels) Agreement(human, predicted []float64) float64 { return metrics.QWK(human, predicted) }
