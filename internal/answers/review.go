package answers

import (
	"cmp"
	"math"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/serving"
)

const (
	// leastChance is the chance of being right below which an answer is reviewed, whatever the share to review.
	leastChance = 0.5
	// On a scale of over fewLevels, a score is right if it is within nearShare of the scale's range.
	fewLevels = 6
	nearShare = 0.1
)

// chanceOfRight returns the probability that a choice is right.
func (s Scale) chanceOfRight(c Choice) (chance float64) {
	if !s.Ordered() || len(s.Levels) <= fewLevels {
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

// isUnsure reports whether a choice is too doubtful to stand without a person. threshold is the least confidence that
// training allowed. The caller's own threshold replaces both that and [leastChance].
func (m *Model) isUnsure(s Scale, c Choice, threshold float64) bool {
	if m.reviewBelow != nil {
		return c.P[c.Level] < *m.reviewBelow
	}
	return c.P[c.Level] < threshold || s.chanceOfRight(c) < leastChance
}

// HoldItem holds the named item. For a question that the model wasn't trained on, it holds all such questions.
func (m *Model) HoldItem(name string) {
	if it := cmp.Or(m.Find(name), m.NewItem); it != nil {
		it.Held = true
	}
}

// HoldAll holds every item but those that were kept from an earlier model.
func (m *Model) HoldAll() {
	for _, it := range m.withNewItem() {
		it.Held = it.Held || it.Input == nil
	}
}

// Flag sends a score that the model gave earlier for review, if its item has since been held.
func (m *Model) Flag(s *Score) {
	if it := cmp.Or(m.Find(s.Item), m.NewItem); it != nil && it.Held && s.Prediction != "" {
		Hold(s)
	}
}

// Hold sends a score for review because its question is held.
func Hold(s *Score) {
	flag(s, ReasonNotReady, "the model's test didn't show that it can score this question alone")
}

// doubt sends a score for review because it is too likely to be wrong.
func doubt(s *Score) { flag(s, ReasonLowConfidence, "the model is not sure enough of this score") }

func flag(s *Score, reason Reasons, note string) {
	if s.Reasons.Has(reason) {
		return
	}
	if s.Note != "" {
		s.Note += serving.NoteSeparator
	}
	s.Note += note
	s.Reasons |= reason
	s.Review = true
}
