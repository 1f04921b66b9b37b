package dpa

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
)

// variant is a method as it is with fewer labels or less help, with its prediction of each score of a fold's test.
type variant struct {
	heldout.Method
	Values []float64
}

// curve returns the points of the learning curve, given the stack that learned from all the fold's scores.
func (f *memberFitter) curve(ctx context.Context, whole tried) (curve []variant, err error) {
	add := func(described heldout.Method, predict func(logs.Evidence) float64) {
		values := lists.Map(f.fold.test, func(score int) float64 { return predict(f.evidenceOn(score)) })
		curve = append(curve, variant{Method: described, Values: values})
	}
	addBlend := func(described heldout.Method, t tried, barred method.Needs) {
		if floats.Sum(t.members.Without(barred).Weights()) > 0 { // A network that predicts alone leaves nothing.
			add(described, new(withoutIdle(t.blend(barred))).Predict)
		}
	}
	if f.network != nil {
		addBlend(method.Rung{Share: 1}.Describe(heldout.Model), whole, method.Network)
	}
	if whole.members.Needs()&method.Encoder != 0 {
		addBlend(method.Unaided, whole, method.Pretrained)
	}

	labelled := f.fold.labelled()
	studentOf := func(score int) string { return f.scores[score].Student }
	for _, rung := range f.rungs {
		kept := rung.Keep(method.Splitter{Seed: f.config.Seed}, lists.Map(labelled, studentOf))
		scores := lists.Filter(labelled, func(score int) bool { return kept[studentOf(score)] })
		fewer, err := f.try(ctx, scores, nil, method.Network)
		if err != nil {
			return nil, err
		}
		addBlend(rung.Describe(heldout.Model), fewer, 0)
		for _, m := range fewer.members {
			if m.Baseline && !m.Constant {
				add(
					rung.Describe(m.Name),
					func(e logs.Evidence) float64 { return method.Clamp(m.Predict(e), fewer.limits[:]) },
				)
			}
		}
	}
	return curve, nil
}

// addCurve gives the tested answers what the regressions make of them when those learn from fewer students.
func (l nextLearner) addCurve(ctx context.Context, table *heldout.Table, tested []heldout.Case) error {
	d := l.data
	rows, _ := d.test.marked(spansOf(d.test.seqs))
	add := func(described heldout.Method, logit func(termRow) float64) {
		table.Methods = lists.AppendNew(table.Methods, described)
		for i, row := range rows {
			chance := linear.Sigmoid(logit(row))
			tested[i].By[described.Name] = heldout.Prediction{Label: heldout.Label{Value: chance}}
		}
	}
	addModel := func(rung method.Rung, r regressions) {
		if *l.config.Finetune.Blend {
			add(rung.Describe(heldout.Model), func(row termRow) float64 { return row.Dot(r.rich) + row.placed })
		}
	}

	addModel(method.Rung{Share: 1}, d.final)
	for _, rung := range method.Rungs(len(d.train.students)) {
		if rung.Draw > 0 { // A student gives many answers, so one draw is steady enough.
			continue
		}
		kept := rung.Keep(method.Splitter{Seed: l.seed}, l.next.fitted())
		fewerRows, credits := d.markedOf(kept)
		if len(credits) == 0 {
			continue
		}
		fewer, err := d.fitTo(ctx, fewerRows, credits)
		if err != nil {
			return err
		}
		addModel(rung, fewer)
		add(rung.Describe(nextBaseline.Name), func(row termRow) float64 { return row.baseline().Dot(fewer.baseline) })
	}
	return nil
}
