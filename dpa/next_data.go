package dpa

import (
	"context"
	"errors"
	"math"

	"github.com/edscore-go/edscore/internal/data/history"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/pretrain"
)

// nextData is what the next answer is learned from and tested on.
type nextData struct {
	cache                   store.Place
	terms                   vocabulary
	train, validation, test *answerSet
	// first is fitted to the training students. final is fitted to the validation students too, and is the one tested.
	first, final regressions
}

// answerSet is some students' histories, as the network and the regressions read them.
type answerSet struct {
	students []string
	// seqs has each student's whole history. The lists below have an entry for each of its positions.
	seqs pretrain.Sequences
	// credits is NaN where an interaction wasn't marked.
	credits []float64
	rows    []termRow
	priors  []logs.Prior
}

// termRow is the regression's inputs for one interaction.
type termRow struct {
	linear.Row
	// baselineTerms counts those at the start that are the baseline's.
	baselineTerms int
	exercise      uint64
	// placed is what the exercise's description adds to the logit, if training had no answer to it.
	placed float64
}

func (r termRow) baseline() linear.Row { return r.Row[:r.baselineTerms] }

func (r termRow) all() linear.Row { return r.Row }

// read encodes the students of a split.
func (s *nextSplit) read(ctx context.Context, c *logs.Codebook, curriculum *logs.Curriculum) (*nextData, error) {
	d := &nextData{
		terms:      vocabulary{},
		train:      &answerSet{students: s.train},
		validation: &answerSet{students: s.validation},
		test:       &answerSet{students: s.test},
	}
	for _, set := range []*answerSet{d.train, d.validation, d.test} {
		log := s.log
		if set == d.test {
			log = s.testLog()
		}
		for _, student := range set.students {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			set.add(log.before(Score{Student: student}), c, curriculum, d.terms)
		}
		if set.countMarked() == 0 {
			return nil, errors.New("the next answer can't be learned: too few students have answers that were marked")
		}
	}
	return d, nil
}

// add appends one student's history. Each row of the regression has only what came before its interaction.
func (set *answerSet) add(p logs.Past, c *logs.Codebook, curriculum *logs.Curriculum, v vocabulary) {
	counts := logs.NewAnswerCounts(curriculum.Habits)
	var clock logs.Clock
	var terms []logs.Term
	for _, row := range p {
		known, _ := curriculum.Find(row.Exercise)
		known.Complete(row)
		parts := history.PartsOf(row)
		r := termRow{exercise: logs.Hash(row.Exercise)}
		terms, r.baselineTerms = counts.Terms(terms, r.exercise, parts, clock.Asking(row.Time))
		r.Row = v.entries(terms, r.baselineTerms)
		set.rows = append(set.rows, r)
		set.credits = append(set.credits, logs.Credit(row))
		if now := clock.Advance(row.Time); row.Correct != nil {
			counts.Add(r.exercise, parts, *row.Correct, now)
		}
	}
	c.Encode(&set.seqs, p, len(p))
}

// place adds to the priors what the curriculum makes of new exercises.
func (set *answerSet) place(c *logs.Curriculum) {
	for at := range set.rows {
		row := &set.rows[at]
		if row.placed = float64(c.Exercises[row.exercise].Logit); row.placed != 0 {
			set.priors[at] = logs.NewPrior(float64(set.priors[at].Logit)+row.placed, set.credits[at])
		}
	}
}

func (set *answerSet) countMarked() (count int) {
	for _, credit := range set.credits {
		if !math.IsNaN(credit) {
			count++
		}
	}
	return count
}

// excerpt returns what the network reads of some runs of positions.
func (set *answerSet) excerpt(runs spans) *answerSet {
	part := &answerSet{seqs: runs.cut(set.seqs)}
	for _, run := range runs {
		part.credits = append(part.credits, set.credits[run.start:run.end]...)
		part.priors = append(part.priors, set.priors[run.start:run.end]...)
	}
	return part
}
