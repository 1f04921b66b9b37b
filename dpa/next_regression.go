package dpa

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml/schedule"
)

// vocabulary numbers the keys of the regression's terms.
type vocabulary map[uint64]int32

// entries turns terms into a sparse row, and numbers any that are new. It keeps all the baseline's, even if they are 0.
func (v vocabulary) entries(terms []logs.Term, baseline int) linear.Row {
	var room [128]linear.Entry
	entries := room[:0]
	for i, term := range terms {
		if term.Value == 0 && i >= baseline {
			continue
		}
		if _, known := v[term.Key]; !known {
			v[term.Key] = int32(len(v))
		}
		entries = append(entries, linear.Entry{Input: v[term.Key], Value: float32(term.Value)})
	}
	return slices.Clone(entries)
}

// fit returns the weights of a logistic regression on some rows.
func (d *nextData) fit(ctx context.Context, rows []linear.Row, credits []float64) ([]float64, error) {
	key := schedule.Fingerprint(len(d.terms), credits, folder.Content(func(w io.Writer) error {
		var encoded []byte
		for _, row := range rows {
			encoded = binary.LittleEndian.AppendUint32(encoded[:0], uint32(len(row)))
			for _, e := range row {
				encoded = binary.LittleEndian.AppendUint64(
					encoded,
					uint64(e.Input)<<32|uint64(math.Float32bits(e.Value)),
				)
			}
			if _, err := w.Write(encoded); err != nil {
				return err
			}
		}
		return nil
	}))
	return store.Remember(d.cache, key, func() ([]float64, error) {
		problem := linear.Problem{
			Rows:        rows,
			Inputs:      len(d.terms),
			Loss:        linear.Logistic(credits),
			Penalty:     1,
			NoIntercept: true,
		}
		m, err := problem.Solve(ctx)
		return m.Weights(), err
	})
}

// prune returns, by key, the weights that are large enough to save. It changes the given
// weights to match, so that the regression is tested as it is saved.
func (v vocabulary) prune(weights []float64) map[uint64]float32 {
	const minWeight = 0.01
	kept := map[uint64]float32{}
	for key, input := range v {
		if math.Abs(weights[input]) >= minWeight {
			kept[key] = float32(weights[input])
		}
		weights[input] = float64(kept[key])
	}
	return kept
}

// regressions is the methods for the next answer that need no network, all fitted to the same answers.
type regressions struct {
	mean float64
	// baseline has the weights of a regression on the terms of Best-LR, and rich those of one on all the terms.
	baseline, rich []float64
}

// fitRegressions fits them to the training students, and then again with the validation students too.
func (d *nextData) fitRegressions(ctx context.Context) (err error) {
	rows, credits := d.train.marked(spansOf(d.train.seqs))
	if d.first, err = d.fitTo(ctx, rows, credits); err != nil {
		return err
	}
	moreRows, moreCredits := d.validation.marked(spansOf(d.validation.seqs))
	d.final, err = d.fitTo(ctx, append(rows, moreRows...), append(credits, moreCredits...))
	return err
}

func (d *nextData) fitTo(ctx context.Context, rows []termRow, credits []float64) (r regressions, err error) {
	for _, credit := range credits {
		r.mean += credit / float64(len(rows))
	}
	if r.baseline, err = d.fit(ctx, lists.Map(rows, termRow.baseline), credits); err != nil {
		return r, err
	}
	r.rich, err = d.fit(ctx, lists.Map(rows, termRow.all), credits)
	return r, err
}

// setPriors gives each student priors from a regression that was fitted without that student. For the training
// students that takes cross-fitting. So the network learns from priors that are no better than a new student's.
func (d *nextData) setPriors(ctx context.Context) error {
	histories := spansOf(d.train.seqs)
	parts := method.Deal(d.train.students)
	for k, own := range parts {
		rows, credits := d.train.marked(stats.Pick(histories, stats.AllBut(parts, k)))
		weights, err := d.fit(ctx, lists.Map(rows, termRow.all), credits)
		if err != nil {
			return err
		}
		d.train.setPriors(weights, stats.Pick(histories, own))
	}
	d.validation.setPriors(d.first.rich, spansOf(d.validation.seqs))
	d.test.setPriors(d.final.rich, spansOf(d.test.seqs))
	return nil
}

// setFlatPriors gives every answer even odds, for a network that predicts alone.
func (d *nextData) setFlatPriors() {
	noWeights := make([]float64, len(d.terms))
	for _, set := range []*answerSet{d.train, d.validation, d.test} {
		set.setPriors(noWeights, spansOf(set.seqs))
	}
}

// marked returns the regression's inputs and the credit of each marked answer in some histories.
func (set *answerSet) marked(histories spans) (rows []termRow, credits []float64) {
	for _, history := range histories {
		for at := history.start; at < history.end; at++ {
			if !math.IsNaN(set.credits[at]) {
				rows = append(rows, set.rows[at])
				credits = append(credits, set.credits[at])
			}
		}
	}
	return rows, credits
}

// markedOf is [answerSet.marked] for some of the training and validation students.
func (d *nextData) markedOf(students map[string]bool) (rows []termRow, credits []float64) {
	for _, set := range []*answerSet{d.train, d.validation} {
		own := lists.Filter(stats.Indexes(len(set.students)), func(i int) bool { return students[set.students[i]] })
		moreRows, moreCredits := set.marked(stats.Pick(spansOf(set.seqs), own))
		rows = append(rows, moreRows...)
		credits = append(credits, moreCredits...)
	}
	return rows, credits
}

// setPriors applies a regression to some histories.
func (set *answerSet) setPriors(weights []float64, histories spans) {
	if set.priors == nil {
		set.priors = make([]logs.Prior, len(set.rows))
	}
	for _, history := range histories {
		for at := history.start; at < history.end; at++ {
			set.priors[at] = logs.NewPrior(set.rows[at].Dot(weights), set.credits[at])
		}
	}
}
