package dpa

import (
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/logistic"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/pretrain"
)

// answerSet is some students' histories, as what predicts the next answer reads them.
type answerSet struct {
	students []string
	// seqs has each student's whole history. The lists below have an entry for each of its positions.
	seqs pretrain.Sequences
	// credits is NaN where an interaction wasn't marked.
	credits []float64
	// rows has the regression's inputs. The first [logs.BaselineTerms] of each are the baseline's.
	rows   [][]logistic.Entry
	priors []logs.Prior
}

// vocabulary numbers the keys of the regression's terms.
type vocabulary map[uint64]int32

func (v vocabulary) read(log *Log, students []string, c *logs.Codebook, next *logs.Next) *answerSet {
	set := &answerSet{students: students}
	var terms []logs.Term
	for _, student := range students {
		p, counts := log.before(Score{Student: student}), logs.NewAnswerCounts()
		for _, row := range p {
			next.FillPart(row)
		}
		c.Encode(&set.seqs, p, len(p))
		for _, row := range p {
			terms = counts.Terms(terms[:0], row.Exercise, row.Part)
			set.rows = append(set.rows, v.entries(terms))
			set.credits = append(set.credits, c.Number(logs.Past{row}, 0, pretrain.Correctness))
			counts.Add(row)
		}
	}
	return set
}

func (v vocabulary) entries(terms []logs.Term) []logistic.Entry {
	entries := make([]logistic.Entry, 0, len(terms))
	for i, term := range terms {
		if term.Value == 0 && i >= logs.BaselineTerms {
			continue
		}
		if _, known := v[term.Key]; !known {
			v[term.Key] = int32(len(v))
		}
		entries = append(entries, logistic.Entry{Input: v[term.Key], Value: float32(term.Value)})
	}
	return slices.Clip(entries)
}

// marked returns the inputs and the credit of the marked answers, of the students that keep chooses by their number.
func (set *answerSet) marked(keep func(student int) bool) (rows [][]logistic.Entry, credits []float64) {
	for i := range set.students {
		start, end := set.seqs.Span(i)
		for at := start; at < end && keep(i); at++ {
			if !math.IsNaN(set.credits[at]) {
				rows, credits = append(rows, set.rows[at]), append(credits, set.credits[at])
			}
		}
	}
	return rows, credits
}

func everyone(int) bool { return true }

// guess applies a regression to the students that keep chooses.
func (set *answerSet) guess(weights []float64, keep func(student int) bool) {
	if set.priors == nil {
		set.priors = make([]logs.Prior, len(set.rows))
	}
	for i := range set.students {
		start, end := set.seqs.Span(i)
		for at := start; at < end && keep(i); at++ {
			set.priors[at] = logs.NewPrior(logistic.Dot(set.rows[at], weights), set.credits[at])
		}
	}
}

// regressors is the regressions for the next answer, all fitted to the same answers.
type regressors struct {
	mean           float64
	baseline, rich []float64
}

func (v vocabulary) fit(sets ...*answerSet) regressors {
	var rows, plain [][]logistic.Entry
	var credits []float64
	for _, set := range sets {
		ownRows, ownCredits := set.marked(everyone)
		rows, credits = append(rows, ownRows...), append(credits, ownCredits...)
	}
	r := regressors{}
	for i, row := range rows {
		plain = append(plain, row[:logs.BaselineTerms])
		r.mean += credits[i] / float64(len(rows))
	}
	r.baseline = logistic.Fit(plain, credits, make([]float64, len(v)))
	r.rich = logistic.Fit(rows, credits, make([]float64, len(v)))
	return r
}

// crossFit gives each training student guesses from a regression on the others, so that
// the network meets guesses that are no better than those for a new student.
func (v vocabulary) crossFit(set *answerSet) {
	for part := range foldCount {
		rows, credits := set.marked(func(student int) bool { return student%foldCount != part })
		weights := logistic.Fit(rows, credits, make([]float64, len(v)))
		set.guess(weights, func(student int) bool { return student%foldCount == part })
	}
}

// byKey returns the weights that are large enough to matter, and sets the others to zero.
func (v vocabulary) byKey(weights []float64) map[uint64]float32 {
	const least = 0.01
	kept := map[uint64]float32{}
	for key, input := range v {
		if math.Abs(weights[input]) >= least {
			kept[key] = float32(weights[input])
		}
		weights[input] = float64(kept[key])
	}
	return kept
}

// describeParts finds each exercise's part, and each part's commonest exercises, among those that the codebook names.
func describeParts(next *logs.Next, log *Log, students []string, c *logs.Codebook) {
	const maxSamples = 10
	parts, exercises := c.ValuesOf(pretrain.Part), c.ValuesOf(pretrain.Exercise)
	counts, isRare := map[string]map[string]int{}, map[string]bool{}
	for _, name := range c.Rare {
		isRare[name] = true
	}
	next.PartOf, next.Samples = map[uint64]string{}, map[string][]string{}
	for _, student := range students {
		for _, row := range log.History(student).Interactions {
			if _, named := parts[row.Part]; !named {
				continue
			}
			next.PartOf[logs.Hash(row.Exercise)] = row.Part
			if _, named := exercises[row.Exercise]; !named || isRare[row.Exercise] {
				row.Exercise = "" // which stands for any exercise that is unknown
			}
			if counts[row.Part] == nil {
				counts[row.Part] = map[string]int{}
			}
			counts[row.Part][row.Exercise]++
		}
	}
	for part, own := range counts {
		next.Samples[part] = stats.Commonest(own, maxSamples)
	}
}
