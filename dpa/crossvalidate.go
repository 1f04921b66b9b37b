package dpa

import (
	"context"
	"fmt"

	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/pretrain"
)

// crossValidate tests an outcome's stack fold by fold, and then fits it to all the scores. It adds the outcome to the
// result and to the model.
func (t *trainer) crossValidate(ctx context.Context, o *outcomeData, starts []start) error {
	last := starts[len(starts)-1]
	saved := t.newOutcome(o, last)
	counter := logs.NewCounter(o.codebook, &logs.Examples{Seqs: between(o.Seqs, 0, o.crossValidated())})
	evidence, weights, err := t.evidenceFor(ctx, o, counter, last)
	if err != nil {
		return err
	}
	common := memberFitter{
		outcomeData: o,
		config:      t.config,
		parts:       t.parts,
		barredEarly: t.barredEarly(),
		evidence:    evidence,
		digest:      digestOf(evidence),
		cache:       t.session.Cache(),
	}
	if t.prefix != forwardPrefix { // A report has the curve of the folds.
		common.rungs = method.Rungs(len(studentsOf(o.labelled(), o.scores)))
	}

	target := o.describe(t.config.Interval)
	held := newHeldOut(o)
	// The saved model's networks are the folds'. Each score is tried on the one that was tested on it.
	final := common.forFold(fold{name: testFold, validation: o.labelled(), test: o.cohort})
	var scalings []method.Scaling
	for k, f := range o.folds {
		fitter := common.forFold(f)
		if t.needs(method.Network) {
			network, err := t.bestNetwork(ctx, o, f, starts)
			if err != nil {
				return err
			}
			fitter.network = network.predicted
			final.addNetwork(network.predicted, f)
			scalings = append(scalings, network.Scaling)
			nn.Put(weights, logs.MemberPrefix(k), network.weights)
		}
		member, err := fitter.fitAndTest(ctx, held)
		if err != nil {
			return err
		}
		target.Folds = append(target.Folds, member.Fold)
	}
	member, err := final.fitAndTest(ctx, held)
	if err != nil {
		return err
	}
	target.Labels = target.Folds[0].Labels
	if len(o.cohort) > 0 {
		target.Labels = member.Fold.Labels
	}

	member.Networks = scalings
	saved.Members = []logs.Member{member.stored()}
	if saved.Needs(method.Counts) {
		saved.Counter = counter
	}
	held.calibrate(saved, "")
	tested, earlier := held.cases(saved)
	table := &t.result.HeldOut
	table.Methods = lists.AppendNew(table.Methods, held.variants...)
	table.Targets = append(table.Targets, target)
	table.Cases = append(table.Cases, tested...)
	table.Earlier = append(table.Earlier, earlier...)
	t.result.manifest.AddOutcome(t.result.weights, saved, weights)
	o.summariseTest(&t.result.manifest, saved, tested)
	return nil
}

// newOutcome returns an outcome as it is saved, before it has any members.
func (t *trainer) newOutcome(o *outcomeData, from start) *logs.Outcome {
	saved := &logs.Outcome{
		Name:       o.name,
		Kind:       o.target.Kind(),
		Encoding:   logs.Encoding{Inputs: t.finetuning(from).Inputs},
		Extras:     o.extras,
		Typical:    logs.NewTypicalStudent(o.codebook, o.extras, o.scores[:o.crossValidated()], o.log.before),
		Earlier:    o.typicalOnTheWay(),
		CourseTime: o.course.inCourseTime,
		Provenance: logs.Provenance{Copies: t.copies},
	}
	if t.needs(method.Network | method.Encoder) {
		saved.Tower = from.Tower
		saved.Span = from.Span
	}
	if t.needs(method.Encoder) {
		saved.FrozenInputs = from.Inputs
		saved.Forecasts = from.Forecasts
	}
	return saved
}

// evidenceFor gathers the evidence on every query. If a method needs the states of the pre-trained encoder,
// its weights are returned for the model to keep. Otherwise the weights are empty.
func (t *trainer) evidenceFor(
	ctx context.Context, o *outcomeData, counter *logs.Counter, from start,
) (evidence []logs.Evidence, weights nn.Arrays, err error) {
	if !t.needs(method.Encoder) {
		evidence, err = o.gatherEvidence(ctx, counter, nil, 0)
		return evidence, nn.Arrays{}, err
	}
	params := train.NewParams(t.session.Device, t.config.Seed)
	defer params.Close()
	frozen := logs.NewEncoder(params.Root().Sub(logs.FrozenName).From(from.weights), t.schema, from.Encoding)
	if err := params.Err(); err != nil {
		return nil, nil, err
	}
	evidence, err = o.gatherEvidence(ctx, counter, func(seqs pretrain.Sequences) ([][]float64, error) {
		return infer(ctx, params, frozen.Framing, frozen.Describe, seqs)
	}, len(from.Forecasts))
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
