package dpa

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
)

// outcomeData is one outcome's scores, and the questions that a model is asked about them.
type outcomeData struct {
	name     string
	yesNo    bool
	log      *Log
	codebook *logs.Codebook
	window   int
	extras   *logs.Extras
	// scores has those that are cross-validated, and then those of the test cohort, which cohort lists.
	scores []Score
	cohort []int
	folds  []fold
	// Examples has the whole history before each score.
	logs.Examples
	// questions begins with one for each score, at the time of its test. labels has each question's true answer.
	questions []question
	labels    []float64
	// cuts has, for each score, its questions at earlier moments to learn from, and probes those to report on.
	cuts, probes [][]int
}

// outcomeNames lists those of some scores, in order of appearance.
func outcomeNames(scores []Score) (names []string) {
	for _, s := range scores {
		if !slices.Contains(names, s.Outcome) {
			names = append(names, s.Outcome)
		}
	}
	return names
}

func (d *dataset) labelOutcomes(scores, cohort []Score, c Config) (outcomes []*outcomeData, err error) {
	names := outcomeNames(scores)
	if len(names) > 1 && slices.Contains(names, "") {
		return nil, errors.New("some scores name their outcome and some don't; name all or none")
	}
	for _, name := range names {
		own := func(scores []Score) []Score {
			return slices.DeleteFunc(slices.Clone(scores), func(s Score) bool { return s.Outcome != name || math.IsNaN(s.Value) })
		}
		l := &outcomeData{name: name, yesNo: c.yesNo(), log: d.corpus.log, codebook: d.codebook, window: c.Model.Window}
		err := l.fill(own(scores), own(cohort), c, d.warn)
		if err == nil && len(cohort) > 0 && len(l.cohort) == 0 {
			err = errors.New("the test cohort has no score with a history")
		}
		if err != nil && name != "" {
			return nil, fmt.Errorf("outcome %s: %w", name, err)
		} else if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, l)
	}
	return outcomes, nil
}

func (l *outcomeData) fill(scores, cohort []Score, c Config, warn func(string, ...any)) (err error) {
	found := l.findHistories(scores)
	learnsEmpty := found.learnsEmpty()
	if err := found.review(learnsEmpty, warn); err != nil {
		return err
	}
	l.scores = found.usable(learnsEmpty)
	trained := l.scores
	if !slices.ContainsFunc(trained, func(s Score) bool { return s.Value != trained[0].Value }) {
		return fmt.Errorf("every score is %g, so there is nothing to learn", trained[0].Value)
	}
	if need := c.Interval.Level / (1 - c.Interval.Level); float64(len(trained)) < need-1e-6 && !l.yesNo {
		warn("interval.level %g takes %.0f scores, and there are %d: the intervals will hold fewer than that share",
			c.Interval.Level, need, len(trained))
	}
	if l.folds, err = makeFolds(trained, c.Seed, c.Finetune.Labels, warn); err != nil {
		return err
	}
	l.extras = l.chooseExtras(trained, warn)

	tested := l.findHistories(cohort).usable(learnsEmpty)
	if left := len(cohort) - len(tested); left > 0 {
		warn("%d scores of the test cohort are left out because they have no history", left)
	}
	for _, s := range tested {
		l.cohort = append(l.cohort, len(l.scores))
		l.scores = append(l.scores, s)
	}
	l.askQuestions(c)
	return nil
}

// coverage says which of some scores have a history before them.
type coverage struct {
	scores []Score
	// absent lists the students who are not in the log, and early those who are, but only from their test onward.
	absent, early []string
	isEmpty       []bool
	untimed       int
}

func (l *outcomeData) findHistories(scores []Score) coverage {
	found := coverage{scores: scores}
	for _, s := range scores {
		p, untimed := logs.Before(l.log.History(s.Student).Interactions, s.TakenAt)
		found.untimed += untimed
		found.isEmpty = append(found.isEmpty, len(p) == 0)
		if _, inLog := l.log.students.Find(s.Student); !inLog {
			found.absent = append(found.absent, s.Student)
		} else if len(p) == 0 {
			found.early = append(found.early, s.Student)
		}
	}
	return found
}

// learnsEmpty is false if the empty histories are too few to learn from, or so many that the log must lack them.
func (c coverage) learnsEmpty() bool {
	empty := len(c.absent) + len(c.early)
	return empty >= minStudents && empty <= len(c.scores)/2
}

func (c coverage) usable(withEmpty bool) (scores []Score) {
	for i, s := range c.scores {
		if withEmpty || !c.isEmpty[i] {
			scores = append(scores, s)
		}
	}
	return scores
}

func (c coverage) review(learnsEmpty bool, warn func(string, ...any)) error {
	if len(c.absent) > 0 && learnsEmpty {
		warn("%d scores are of students who are not in the log, such as %q; the model learns from them as students who did nothing",
			len(c.absent), c.absent[0])
	} else if len(c.absent) > 0 {
		warn("%d scores are left out because their students are not in the log, such as %q", len(c.absent), c.absent[0])
	}
	if len(c.early) > 0 && !learnsEmpty {
		warn("%d scores are left out because they have no earlier history, such as that of %q", len(c.early), c.early[0])
	}
	if c.untimed > 0 {
		warn("%d interactions are left out because they have no time, and so may come after the test", c.untimed)
	}
	switch {
	case slices.Contains(c.isEmpty, false):
		return nil
	case c.untimed > 0:
		return errors.New("the scores have taken_at but the log has no times; add them, or drop taken_at if every interaction came before the test")
	case len(c.early) > 0:
		return errors.New("no score has an interaction before its taken_at; check the dates and their units")
	}
	return fmt.Errorf("none of the scored students, such as %q, is in the log; ids must match exactly", c.absent[0])
}

// crossValidated returns the number of scores that are not the test cohort's.
func (l *outcomeData) crossValidated() int { return len(l.scores) - len(l.cohort) }

// markUsualFeatures finds the features that nearly every history has a value for.
func (l *outcomeData) markUsualFeatures() {
	for j := range l.codebook.Features {
		lacking, all := 0, 0
		for i := range l.crossValidated() {
			if l.Length(i) == 0 {
				continue
			}
			all++
			if l.Lacks(i, j) {
				lacking++
			}
		}
		l.codebook.Features[j].Expected = lacking <= all/20
	}
}
