//go:build cgo

package dpa

import (
	"context"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/pretrain"
)

// crossValidate fits every fold's member of the ensemble for one outcome, and the baselines beside it.
// It adds the outcome to the result and to the model.
func (t *trainer) crossValidate(ctx context.Context, o *outcomeData, starts []start) error {
	last := starts[len(starts)-1]
	saved := &logs.Outcome{
		Name:       o.name,
		YesNo:      o.yesNo,
		Tower:      last.spec,
		Inputs:     t.finetuneInputs(last),
		Extras:     o.extras,
		Typical:    logs.NewTypicalStudent(o.codebook, o.extras, o.scores[:o.crossValidated()], o.log.before),
		Earlier:    o.typicalOnTheWay(),
		CourseTime: o.course.inCourseTime,
		Provenance: logs.Provenance{Copies: t.copies},
	}
	if *t.config.Finetune.Blend {
		saved.FrozenInputs = last.inputs
	}
	counter := logs.NewCounter(o.codebook, &logs.Examples{Seqs: between(o.Seqs, 0, o.crossValidated())})
	evidence, weights, err := t.evidenceFor(ctx, o, counter, last)
	if err != nil {
		return err
	}

	result := Outcome{Name: o.name, Kind: o.kind()}
	held := newHeldOut(o)
	for k, f := range o.folds {
		network, err := t.bestNetwork(ctx, o, f, starts)
		if err != nil {
			return err
		}
		fitter := memberFitter{outcomeData: o, fold: f, config: t.config, network: network, evidence: evidence}
		member := fitter.fit()
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, q := range o.queriesOf(slices.Concat(f.test, o.cohort)) {
			values, whole := fitter.predictHeldOut(member, q)
			held.add(q, f.name, values, whole)
		}
		nn.Put(weights, logs.MemberPrefix(k), network.weights)
		saved.Members = append(saved.Members, member.Member)
		if member.hasTrees() {
			saved.Counter = counter
		}
		result.Folds = append(result.Folds, member.report)
	}
	held.calibrate(saved, "", t.config.Interval)
	result.Predictions, result.Earlier = held.report(saved, t.config.Interval)
	t.result.Outcomes = append(t.result.Outcomes, result)
	t.result.manifest.AddOutcome(t.result.weights, saved, weights)
	return nil
}

// kind returns [KindScore] or [KindYesNo].
func (o *outcomeData) kind() string {
	if o.yesNo {
		return KindYesNo
	}
	return KindScore
}

// evidenceFor gathers the evidence on every query. In a blend that includes the states of the pre-trained encoder,
// frozen, whose weights are returned for the model to keep. Otherwise the weights are empty.
func (t *trainer) evidenceFor(
	ctx context.Context, o *outcomeData, counter *logs.Counter, from start,
) (evidence []logs.Evidence, weights nn.Arrays, err error) {
	if !*t.config.Finetune.Blend {
		evidence, err = o.gatherEvidence(ctx, counter, nil)
		return evidence, nn.Arrays{}, err
	}
	params := train.NewParams(t.session.Device, t.config.Seed)
	defer params.Free()
	frozen := logs.NewEncoder(params.Root().Sub(logs.FrozenName).From(from.weights), from.spec, t.schema, from.inputs)
	if err := params.Err(); err != nil {
		return nil, nil, err
	}
	evidence, err = o.gatherEvidence(ctx, counter, func(seqs pretrain.Sequences) ([][]float64, error) {
		return t.infer(ctx, frozen.Framing, frozen.Pool, seqs)
	})
	return evidence, params.Arrays(), err
}

// bestNetwork fine-tunes from each start, and keeps the one with the lowest error on this fold's validation data.
func (t *trainer) bestNetwork(ctx context.Context, o *outcomeData, f fold, starts []start) (best finetuned, err error) {
	for i, from := range starts {
		name := "finetune-" + f.name
		if len(t.outcomes) > 1 {
			name = "finetune-" + o.name + "-" + f.name
		}
		if i < len(starts)-1 {
			name += fmt.Sprint("-from-", (i+1)*t.config.Finetune.Select)
		}
		network, err := t.finetune(ctx, name, o, f, from)
		if err != nil {
			return best, err
		}
		if i == 0 || network.meanError(o, f.validation) < best.meanError(o, f.validation) {
			best = network
		}
	}
	return best, nil
}
