package dpa

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
)

// outcomeData is one outcome's scores, and the queries that a model is trained and tested on.
type outcomeData struct {
	name     string
	target   method.Scalar
	log      *Log
	codebook *logs.Codebook
	window   int
	extras   *logs.Extras
	// scores has those that are cross-validated, and then those of the test cohort.
	scores []Score
	// cohort has the indexes of the test cohort's scores.
	cohort []int
	folds  []fold
	// codebooks has the one that each score's history is encoded by.
	codebooks []*logs.Codebook
	course    course
	// Examples has the whole history before each score.
	logs.Examples
	// queries begins with one for each score, at the time of its test. So a score's index is that query's too.
	queries []query
	// labels has each query's true score.
	labels []float64
	// cutoffs has, for each score, the indexes of its queries at earlier moments that are learned from.
	cutoffs [][]int
	// earlyTests has, for each score, the indexes of its queries at earlier moments that are reported on.
	earlyTests [][]int
}

// newOutcomes divides the scores, and those of the test cohort, among their outcomes.
func (d *dataset) newOutcomes(scores, cohort []Score, c Config) (outcomes []*outcomeData, err error) {
	names := outcomeNames(scores)
	if len(names) > 1 && slices.Contains(names, "") {
		return nil, errors.New("some scores name their outcome and some don't; name all or none")
	}
	for _, name := range names {
		o := &outcomeData{
			name:     name,
			target:   c.target(),
			log:      d.corpus.log,
			codebook: d.codebook,
			window:   c.Model.Window,
		}
		if err := o.fill(scores, cohort, c, d.warn); err != nil {
			if name != "" {
				err = fmt.Errorf("outcome %s: %w", name, err)
			}
			return nil, err
		}
		o.chooseCodebooks(d.heldOutCodebooks(o))
		o.makeQueries(c)
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

// fill takes the outcome's own of all the scores, and makes its folds.
func (o *outcomeData) fill(scores, cohort []Score, c Config, warn warnFunc) (err error) {
	if err := checkDated(o.ownOf(slices.Concat(scores, cohort))); err != nil {
		return err
	}
	found := o.findHistories(o.ownOf(scores))
	learnsEmpty := found.learnsEmpty()
	found.warn(learnsEmpty, warn)
	if err := found.check(); err != nil {
		return err
	}
	o.scores = found.usable(learnsEmpty)
	if values := valuesOf(o.scores); slices.Min(values) == slices.Max(values) {
		return fmt.Errorf("every score is %g, so there is nothing to learn", values[0])
	}
	needed := c.Interval.Level / (1 - c.Interval.Level)
	if !o.target.IsProbability() && float64(len(o.scores)) < needed-1e-6 {
		warn("interval.level %g takes %.0f scores, and there are %d: the intervals will hold fewer than that share",
			c.Interval.Level, needed, len(o.scores))
	}
	if o.folds, err = makeFolds(o.scores, c.Seed, c.Finetune.Labels, warn); err != nil {
		return err
	}
	o.extras = o.chooseExtras(o.scores, warn)

	o.addCohort(o.ownOf(cohort), learnsEmpty, warn)
	if len(cohort) > 0 && len(o.cohort) == 0 {
		return errors.New("the test cohort has no score with a history")
	}
	return nil
}

// chooseCodebooks gives each score the codebook of the fold that tests it. The test cohort meets the one that is saved.
func (o *outcomeData) chooseCodebooks(byFold []*logs.Codebook) {
	o.codebooks = slices.Repeat([]*logs.Codebook{o.codebook}, len(o.scores))
	for k, f := range o.folds {
		for _, score := range f.test {
			o.codebooks[score] = byFold[k]
		}
	}
}

// checkDated refuses scores of which only some say when their test was.
func checkDated(scores []Score) error {
	undated := lists.Filter(scores, func(s Score) bool { return s.TakenAt.IsZero() })
	if len(undated) == 0 || len(undated) == len(scores) {
		return nil
	}
	return fmt.Errorf("%d of %d scores have no taken_at, such as that of %q, so they would read work from after their "+
		"tests, and the gap itself may give a result away; fill it in, or leave those rows out",
		len(undated), len(scores), undated[0].Student)
}

// ownOf returns those of some scores that are this outcome's, and have a value.
func (o *outcomeData) ownOf(scores []Score) []Score {
	isOther := func(s Score) bool { return s.Outcome != o.name || math.IsNaN(s.Value) }
	return slices.DeleteFunc(slices.Clone(scores), isOther)
}

func (o *outcomeData) addCohort(cohort []Score, withEmpty bool, warn warnFunc) {
	usable := o.findHistories(cohort).usable(withEmpty)
	if left := len(cohort) - len(usable); left > 0 {
		warn("%d scores of the test cohort are left out because they have no history", left)
	}
	for _, s := range usable {
		o.cohort = append(o.cohort, len(o.scores))
		o.scores = append(o.scores, s)
	}
}

// crossValidated returns the number of scores that are not the test cohort's.
func (o *outcomeData) crossValidated() int { return len(o.scores) - len(o.cohort) }

// labelled returns the scores that may be learned from, in order.
func (o *outcomeData) labelled() []int {
	all := slices.Concat(lists.Map(o.folds, func(f fold) []int { return f.validation })...)
	slices.Sort(all)
	return all
}

// inCohort reports whether a score is the test cohort's.
func (o *outcomeData) inCohort(score int) bool { return score >= o.crossValidated() }

// markExpectedFeatures finds the features that nearly every history has a value for.
func (o *outcomeData) markExpectedFeatures() {
	for j := range o.codebook.Features {
		lacking, all := 0, 0
		for i := range o.crossValidated() {
			if o.Length(i) == 0 {
				continue
			}
			all++
			if o.Lacks(i, j) {
				lacking++
			}
		}
		o.codebook.Features[j].Expected = lacking <= all/20
	}
}
