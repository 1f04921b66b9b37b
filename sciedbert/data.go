package sciedbert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/method"
)

// Data holds the scored answers. Without Test, some of Train is held out, as [Split] says.
type Data struct {
	Train, Test []Scored
}

// tidy returns a copy in which no score has spaces round it, and each criterion is an item.
func tidy(scored []Scored) []Scored {
	scored = slices.Clone(scored)
	for i := range scored {
		a := &scored[i]
		a.Score = strings.TrimSpace(a.Score)
		a.SecondScore = strings.TrimSpace(a.SecondScore)
		a.Item = metrics.CriterionName(a.Item, a.Criterion)
	}
	return scored
}

// hasResubmissions reports whether every answer names its student, and some student answered a question in two ways.
// One of those would give the other away.
func (d Data) hasResubmissions() bool {
	type attempt struct{ student, item string }
	wordings := map[attempt]string{}
	found := false
	for _, a := range d.Train {
		if a.Student == "" {
			return false
		}
		key := attempt{student: a.Student, item: a.Item}
		if earlier, seen := wordings[key]; seen && earlier != a.Text {
			found = true
		}
		wordings[key] = a.Text
	}
	return found
}

// check refuses data that is impossible, or that doesn't go with the settings.
func (d Data) check(c Config) error {
	lacksStudent := func(a Scored) bool { return a.Student == "" }
	switch {
	case len(d.Train) == 0 && len(c.Pretrain)+len(c.Remove) == 0:
		return errors.New("there are no scored answers to train on, and no stage of pre-training")
	case len(d.Train) == 0 && c.From != "" && len(c.Pretrain)+len(d.Test) > 0:
		return errors.New("from: there are no scored answers to update the model with")
	case len(d.Test) > 0 && (c.Split.Folds > 0 || c.Split.Test > 0):
		return errors.New("split: test and folds hold answers out of the training data; " +
			"leave them out, since there is test data")
	case len(d.Test) > 0 && c.Split.Untested:
		return errors.New("split.test: 0 fits on everything and tests nothing; move the test data to the training data")
	case c.Split.By == SplitByStudent && slices.ContainsFunc(d.Train, lacksStudent):
		return errors.New("split.by: some answers have no student; " +
			"name that column with data.columns.student, and fill its empty cells")
	case c.Split.Folds > len(d.Train):
		return fmt.Errorf("split.folds: %d folds are more than the %d answers", c.Split.Folds, len(d.Train))
	}
	return cmp.Or(checkScored("training", d.Train), checkScored("test", d.Test), d.checkRubrics(c), d.checkScales(c))
}

func checkScored(set string, scored []Scored) error {
	if i := slices.IndexFunc(scored, func(a Scored) bool { return a.Score == "" }); i >= 0 {
		return fmt.Errorf("%s answer %d has no score; unscored answers belong in a stage's corpus", set, i+1)
	}
	return nil
}

// checkRubrics refuses criteria that have no total.
func (d Data) checkRubrics(c Config) error {
	hasCriteria := map[string]bool{}
	for _, a := range slices.Concat(d.Train, d.Test) {
		isRubric := a.Criterion != ""
		wasRubric, seen := hasCriteria[a.question()]
		hasCriteria[a.question()] = isRubric
		switch {
		case seen && wasRubric != isRubric:
			return fmt.Errorf("%s has scores with a criterion and without one; give it one or the other",
				describeItem(a.question()))
		case isRubric && !isNumber(a.Score):
			return fmt.Errorf("%s has the score %q; the criteria of a rubric are added up, so they need numbers",
				describeItem(a.Item), a.Score)
		case isRubric && c.holdsOutItems():
			return errors.New("split.by: items that have several criteria can't be held out whole; " +
				"split by answer or by student")
		}
	}
	return nil
}

// checkScales refuses a score that is off its item's declared scale, or without one lies far from the others.
func (d Data) checkScales(c Config) error {
	scales, err := metrics.NewScales(c.Scale, c.Scales)
	if err != nil {
		return err
	}
	grouped := byItem(slices.Concat(d.Train, d.Test))
	for _, name := range slices.Sorted(maps.Keys(grouped)) {
		var scores []float64
		for _, a := range grouped[name] {
			for _, score := range []string{a.Score, a.SecondScore} {
				if x, ok := method.ParseScore(score); ok {
					scores = append(scores, x)
				}
			}
		}
		if i, complaint := scales.Misfit(name, scores); i >= 0 {
			return fmt.Errorf("%s: the score %g %s", describeItem(name), scores[i], complaint)
		}
	}
	return nil
}

// describeItem names an item in a message.
func describeItem(name string) string { return (&answers.Item{Name: name}).String() }

// isNumber reports whether a score is a number, and not a label.
func isNumber(score string) bool {
	_, ok := method.ParseScore(score)
	return ok
}
