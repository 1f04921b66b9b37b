package dpa

import (
	"context"
	"errors"
	"maps"
	"math"

	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/eval/stats"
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
	// rows has the regression's inputs. The first [logs.BaselineTerms] of each are the baseline's.
	rows   []linear.Row
	priors []logs.Prior
}

// read encodes the students of a split.
func (s *nextSplit) read(ctx context.Context, c *logs.Codebook, next *logs.Next) (*nextData, error) {
	d := &nextData{
		terms:      vocabulary{},
		train:      &answerSet{students: s.train},
		validation: &answerSet{students: s.validation},
		test:       &answerSet{students: s.test},
	}
	for _, set := range []*answerSet{d.train, d.validation, d.test} {
		log := s.log
		if set == d.test && s.other != nil {
			log = s.other
		}
		for _, student := range set.students {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			set.add(log.before(Score{Student: student}), c, next, d.terms)
		}
		if set.countMarked() == 0 {
			return nil, errors.New("the next answer can't be learned: too few students have answers that were marked")
		}
	}
	return d, nil
}

// add appends one student's history. Each row of the regression has only what came before its interaction.
func (set *answerSet) add(p logs.Past, c *logs.Codebook, next *logs.Next, v vocabulary) {
	for _, row := range p {
		next.FillPart(row)
	}
	c.Encode(&set.seqs, p, len(p))
	counts := logs.NewAnswerCounts()
	var terms []logs.Term
	for _, row := range p {
		terms = counts.Terms(terms[:0], row.Exercise, row.Part)
		set.rows = append(set.rows, v.entries(terms))
		set.credits = append(set.credits, logs.Credit(row))
		counts.Add(row)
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

// describeParts finds each exercise's part, and each part's commonest exercises, among those that the codebook names.
func describeParts(next *logs.Next, log *Log, students []string, c *logs.Codebook) {
	const maxSamples = 10
	parts := c.ValuesOf(pretrain.Part)
	exercises := maps.Clone(c.ValuesOf(pretrain.Exercise))
	for _, name := range c.Rare {
		delete(exercises, name)
	}
	next.PartOf = map[uint64]string{}
	counts := map[string]map[string]int{}
	for _, student := range students {
		for _, row := range log.History(student).Interactions {
			if _, named := parts[row.Part]; !named {
				continue
			}
			next.PartOf[logs.Hash(row.Exercise)] = row.Part
			if _, named := exercises[row.Exercise]; !named {
				row.Exercise = "" // The empty name stands for any exercise that is unknown.
			}
			if counts[row.Part] == nil {
				counts[row.Part] = map[string]int{}
			}
			counts[row.Part][row.Exercise]++
		}
	}
	next.Samples = map[string][]string{}
	for part, own := range counts {
		next.Samples[part] = stats.Commonest(own, maxSamples)
	}
}
