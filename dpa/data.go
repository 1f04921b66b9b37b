package dpa

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/lists"
)

// Data is what a model learns from. Most histories need no score. To pre-train, or to predict the next answer,
// none of them does.
type Data struct {
	// Histories has every student's interactions. For more than memory holds, give a Log instead.
	Histories []History
	Log       *Log
	Scores    []Score
	// Test has the scores of a later cohort, on which the model is tested. Nothing learns from those students'
	// scores or interactions. To hold out a student who has no score yet, give them one whose Value is NaN.
	Test []Score
	// TestLog has other students, on whom the prediction of the next answer is tested.
	TestLog *Log
	// Exercises may describe the log's exercises, and others that nobody has answered yet. The model learns to tell
	// from the descriptions how hard a new exercise is.
	Exercises []Exercise
}

// log returns the Log, or packs the Histories into one.
func (data Data) log() (*Log, error) {
	switch {
	case data.Log == nil:
		return pack(data.Histories)
	case len(data.Histories) > 0:
		return nil, errors.New("give Histories or a Log, not both")
	}
	return data.Log, nil
}

// checkScores finds impossible values.
func (data Data) checkScores(c Config) error {
	cohort := slices.DeleteFunc(slices.Clone(data.Test), func(s Score) bool { return math.IsNaN(s.Value) })
	byOutcome := map[string][]Score{}
	for _, s := range slices.Concat(data.Scores, cohort) {
		if err := checkScore(s, c); err != nil {
			return err
		}
		byOutcome[s.Outcome] = append(byOutcome[s.Outcome], s)
	}
	if len(c.Interval.Range) > 0 {
		return nil
	}
	for _, name := range outcomeNames(data.Scores) {
		scores := byOutcome[name]
		if i := metrics.Stray(valuesOf(scores)); i >= 0 {
			return fmt.Errorf("student %q has the score %g, which lies far from the others, as a code or a sum would; "+
				"leave it out, or if it is a score give interval.range", scores[i].Student, scores[i].Value)
		}
	}
	return nil
}

func checkScore(s Score, c Config) error {
	scale := c.Interval.Range
	switch {
	case math.IsNaN(s.Value) || math.Abs(s.Value) > 1e15:
		return fmt.Errorf("student %q has the score %g, which no test gives", s.Student, s.Value)
	case len(scale) == 2 && (s.Value < scale[0] || s.Value > scale[1]):
		return fmt.Errorf("student %q has the score %g, outside interval.range %v", s.Student, s.Value, scale)
	}
	if err := c.target().Check(s.Value); err != nil {
		return fmt.Errorf("student %q has the score %g, and %w", s.Student, s.Value, err)
	}
	if err := history.CheckProfile(s.Profile); err != nil {
		return fmt.Errorf("student %q: %w", s.Student, err)
	}
	return nil
}

func valuesOf(scores []Score) (values []float64) {
	for _, s := range scores {
		values = append(values, s.Value)
	}
	return values
}

// outcomeNames lists the outcomes of some scores, in order of appearance.
func outcomeNames(scores []Score) (names []string) {
	for _, s := range scores {
		names = lists.AppendNew(names, s.Outcome)
	}
	return names
}
