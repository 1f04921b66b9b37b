package dpa

import (
	"context"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/pretrain"
)

// crossValidate fits every fold's member of the ensemble for one outcome, and the baselines beside it.
// It adds the outcome to the result and to the model.
func (t *trainer) crossValidate(ctx context.Context, o *outcomeData, starts []start) error {
	last := starts[len(starts)-1]
	saved := t.newOutcome(o, last)
	counter := logs.NewCounter(o.codebook, &logs.Examples{Seqs: between(o.Seqs, 0, o.crossValidated())})
	evidence, weights, err := t.evidenceFor(ctx, o, counter, last)
	if err != nil {
		return err
	}
	target := o.describe(t.config.Interval)
	held := newHeldOut(o)
	digest := digestOf(evidence)
	for k, f := range o.folds {
		var network finetuned
		if t.config.needs(method.Network) {
			if network, err = t.bestNetwork(ctx, o, f, starts); err != nil {
				return err
			}
		}
		fitter := memberFitter{
			outcomeData: o,
			fold:        f,
			config:      t.config,
			network:     network.predicted,
			evidence:    evidence,
		}
		fit := func() (fittedMember, error) { return fitter.fit(ctx) }
		member, err := store.Remember(t.session.Cache(), fitter.key(digest), fit)
		if err != nil {
			return err
		}
		for _, q := range o.queriesOf(slices.Concat(f.test, o.cohort)) {
			values, whole := fitter.predict(member, q)
			held.add(q, f.name, values, whole)
		}
		member.Scaling = network.Scaling
		nn.Put(weights, logs.MemberPrefix(k), network.weights)
		saved.Members = append(saved.Members, member.stored())
		target.Folds = append(target.Folds, member.Fold)
	}
	if saved.Needs(method.Counts) {
		saved.Counter = counter
	}
	held.calibrate(saved, "")
	final, earlier := held.cases(saved)
	table := &t.result.HeldOut
	table.Targets = append(table.Targets, target)
	table.Cases = append(table.Cases, final...)
	table.Earlier = append(table.Earlier, earlier...)
	t.result.manifest.AddOutcome(t.result.weights, saved, weights)
	o.summariseTest(&t.result.manifest, saved, final)
	return nil
}

// newOutcome returns an outcome as it is saved, before it has any members.
func (t *trainer) newOutcome(o *outcomeData, from start) *logs.Outcome {
	saved := &logs.Outcome{
		Name:       o.name,
		Kind:       o.target.Kind(),
		Encoding:   logs.Encoding{Inputs: t.finetuneInputs(from)},
		Extras:     o.extras,
		Typical:    logs.NewTypicalStudent(o.codebook, o.extras, o.scores[:o.crossValidated()], o.log.before),
		Earlier:    o.typicalOnTheWay(),
		CourseTime: o.course.inCourseTime,
		Provenance: logs.Provenance{Copies: t.copies},
	}
	if t.config.needs(method.Network | method.Encoder) {
		saved.Tower = from.spec
	}
	if t.config.needs(method.Encoder) {
		saved.FrozenInputs = from.inputs
	}
	return saved
}

// evidenceFor gathers the evidence on every query. If a method needs the states of the pre-trained encoder,
// its weights are returned for the model to keep. Otherwise the weights are empty.
func (t *trainer) evidenceFor(
	ctx context.Context, o *outcomeData, counter *logs.Counter, from start,
) (evidence []logs.Evidence, weights nn.Arrays, err error) {
	if !t.config.needs(method.Encoder) {
		evidence, err = o.gatherEvidence(ctx, counter, nil)
		return evidence, nn.Arrays{}, err
	}
	params := train.NewParams(t.session.Device, t.config.Seed)
	defer params.Close()
	frozen := logs.NewEncoder(params.Root().Sub(logs.FrozenName).From(from.weights), from.spec, t.schema, from.inputs)
	if err := params.Err(); err != nil {
		return nil, nil, err
	}
	evidence, err = o.gatherEvidence(ctx, counter, func(seqs pretrain.Sequences) ([][]float64, error) {
		return infer(ctx, params, frozen.Framing, frozen.Pool, seqs)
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
