//go:build cgo

package dpa

import (
	"context"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
)

// crossValidate fits every fold's member of the model for one outcome, and the baselines beside it.
func (t *trainer) crossValidate(ctx context.Context, l *outcomeData, starts []start) (err error) {
	last, weights := starts[len(starts)-1], nn.Arrays{}
	o := &logs.Outcome{Name: l.name, YesNo: l.yesNo, Tower: last.spec, Inputs: t.finetuneInputs(last), Extras: l.extras}
	trained := l.scores[:l.crossValidated()]
	o.Typical = logs.NewTypicalStudent(l.codebook, l.extras, trained, l.log.before)
	pooled := make([][]float64, len(l.questions))
	if *t.config.Finetune.Blend {
		o.FrozenInputs = last.inputs
		if pooled, err = t.freeze(l, last, weights); err != nil {
			return err
		}
	}
	counter := logs.NewCounter(l.codebook, &logs.Examples{Seqs: between(l.Seqs, 0, len(trained))})
	evidence := t.gatherEvidence(l, counter, pooled)
	result, held := Outcome{Name: l.name, Kind: KindScore}, newHeldOut(l)
	if l.yesNo {
		result.Kind = KindYesNo
	}
	for k, f := range l.folds {
		net, err := t.bestNetwork(ctx, l, f, starts)
		if err != nil {
			return err
		}
		nn.Put(weights, logs.MemberPrefix(k), net.weights)
		fitter := foldFitter{outcomeData: l, fold: f, config: t.config, net: net, evidence: evidence[k]}
		member := fitter.fit()
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, q := range l.allQuestions(slices.Concat(f.test, l.cohort)) {
			values, whole := fitter.answer(member, q)
			held.add(q, f.name, values, whole)
		}
		o.Members = append(o.Members, member.Member)
		result.Folds = append(result.Folds, member.report)
		if member.Gate != nil || member.Baseline != nil && member.Baseline.Trees != nil {
			o.Counter = counter
		}
	}
	held.calibrate(o, "", t.config.Interval)
	result.Predictions, result.Earlier = held.report(o, t.config.Interval)
	t.result.Outcomes = append(t.result.Outcomes, result)
	t.result.manifest.AddOutcome(t.result.weights, o, weights)
	return nil
}

// freeze adds the pre-trained encoder to the weights, for the probes. It returns its pooled state for every question.
func (t *trainer) freeze(l *outcomeData, from start, weights nn.Arrays) ([][]float64, error) {
	params := train.NewParams(t.session.Device, t.config.Seed)
	defer params.Free()
	e := logs.NewEncoder(params.Root().Sub(logs.FrozenName).From(from.weights), from.spec, t.schema, from.inputs)
	if err := params.Err(); err != nil {
		return nil, err
	}
	nn.Put(weights, "", params.Arrays())
	return t.ask(l, e.Framing, e.Pool, l.allQuestions(l.everyScore())), nil
}

// bestNetwork fine-tunes from each start, and keeps the one with the lowest error on this fold's validation data.
func (t *trainer) bestNetwork(ctx context.Context, l *outcomeData, f fold, starts []start) (best tuned, err error) {
	errorOf := func(net tuned) float64 {
		return meanMiss(l.yesNo, stats.Pick(l.labels, f.validation), stats.Pick(net.predicted, f.validation))
	}
	for i, from := range starts {
		name := "finetune-" + f.name
		if len(t.outcomes) > 1 {
			name = "finetune-" + l.name + "-" + f.name
		}
		if i < len(starts)-1 {
			name += fmt.Sprint("-from-", (i+1)*t.config.Finetune.Select)
		}
		net, err := t.finetune(ctx, name, l, f, from)
		if err != nil {
			return best, err
		}
		if i == 0 || errorOf(net) < errorOf(best) {
			best = net
		}
	}
	return best, nil
}
