//go:build cgo

package dpa

import (
	"context"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

// Each is part of its checkpoints' keys. Raise it, and [schedule.Recipe], when a change in the code changes what is learned.
const pretrainRecipe, finetuneRecipe = 1, 1

// trainer is one call of Train.
type trainer struct {
	*plan
	session *train.Session
	result  *Result
}

// Train pre-trains once, then fine-tunes and tests on each fold. The same data, settings
// and seed give the same result on one machine, however often it is interrupted.
func Train(ctx context.Context, data Data, config Config, options training.Options) (result *Result, err error) {
	err = train.With(options, func(s *train.Session) error {
		planned, err := newPlan(ctx, s.Notes, data, config)
		if err != nil {
			return err
		}
		t := &trainer{plan: planned, session: s, result: &Result{Overview: planned.overview}}
		starts, err := t.pretrain(ctx)
		if err != nil {
			return err
		}
		if err := t.crossValidate(ctx, starts); err != nil {
			return err
		}
		result = t.result
		return nil
	})
	return result, err
}

// crossValidate fits every fold's member of the model, and the baselines beside it.
func (t *trainer) crossValidate(ctx context.Context, starts []start) error {
	r, last := t.result, starts[len(starts)-1]
	r.manifest = logs.Model{Window: t.config.Model.Window, Tower: last.spec, Inputs: t.finetuneInputs(last), Codebook: t.codebook}
	r.weights, r.Predictions = nn.Arrays{}, make([]Prediction, len(t.scores))
	pooled := make([][]float64, len(t.scores))
	if *t.config.Finetune.Blend {
		var err error
		if pooled, err = t.freeze(last); err != nil {
			return err
		}
	}
	counter := logs.NewCounter(t.codebook, &t.Examples)
	evidence := t.gatherEvidence(counter, pooled, t.config.Model.Window)
	for k, f := range t.folds {
		net, err := t.bestNetwork(ctx, f, starts)
		if err != nil {
			return err
		}
		nn.Put(r.weights, logs.MemberPrefix(k), net.weights)
		member := t.completeFold(f, net, evidence[k])
		r.manifest.Members = append(r.manifest.Members, member)
		if member.Baseline != nil && member.Baseline.Trees != nil {
			r.manifest.Counter = counter
		}
	}
	for _, f := range t.folds {
		others := slices.DeleteFunc(slices.Clone(r.Predictions), func(p Prediction) bool { return p.Score.Fold == f.name })
		c := calibrate(others, t.config.Interval)
		c.Shortest = 1 // a held-out prediction stays as the fold's model made it
		for _, i := range f.test {
			r.Predictions[i].Estimate = c.Estimate(r.Predictions[i].Value, t.Length(i))
		}
	}
	r.manifest.Calibration = calibrate(r.Predictions, t.config.Interval)
	r.manifest.Tested = t.summariseTests(&r.manifest, r.Predictions)
	return nil
}

// freeze keeps the pre-trained encoder for the probes, and returns its pooled state for every example.
func (t *trainer) freeze(from start) ([][]float64, error) {
	params := train.NewParams(t.session.Device, t.config.Seed)
	defer params.Free()
	e := logs.NewEncoder(params.Root().Sub(logs.FrozenName).From(from.weights), from.spec, t.schema, from.inputs)
	if err := params.Err(); err != nil {
		return nil, err
	}
	t.result.manifest.FrozenInputs = from.inputs
	nn.Put(t.result.weights, "", params.Arrays())
	return t.apply(e.Framing, e.Pool, t.Seqs), nil
}

// bestNetwork fine-tunes from each start, and keeps the one with the lowest error on this fold's validation data.
func (t *trainer) bestNetwork(ctx context.Context, f fold, starts []start) (best tuned, err error) {
	truth := pick(t.labels, f.validation)
	for i, from := range starts {
		name := "finetune-" + f.name
		if i < len(starts)-1 {
			name += fmt.Sprint("-from-", (i+1)*t.config.Finetune.Select)
		}
		net, err := t.finetune(ctx, name, f, from)
		if err != nil {
			return best, err
		}
		if i == 0 || metrics.MAE(truth, net.validation) < metrics.MAE(truth, best.validation) {
			best = net
		}
	}
	return best, nil
}
