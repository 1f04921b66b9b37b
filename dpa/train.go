//go:build cgo

package dpa

import (
	"context"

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

// Train pre-trains once, then fine-tunes and tests each outcome on each fold. The same data, settings
// and seed give the same result on one machine, however often it is interrupted.
func Train(ctx context.Context, data Data, config Config, options training.Options) (result *Result, err error) {
	err = train.With(options, func(s *train.Session) error {
		planned, err := newPlan(ctx, s.Notes, data, config)
		if err != nil {
			return err
		}
		t := &trainer{plan: planned, session: s, result: &Result{Overview: planned.overview}}
		if err := t.run(ctx); err != nil {
			return err
		}
		result = t.result
		return nil
	})
	return result, err
}

func (t *trainer) run(ctx context.Context) error {
	r := t.result
	r.manifest, r.weights = logs.Model{Window: t.config.Model.Window, Codebook: t.codebook}, nn.Arrays{}
	starts, err := t.pretrain(ctx)
	if err != nil {
		return err
	}
	for _, l := range t.outcomes {
		if err := t.crossValidate(ctx, l, starts); err != nil {
			return err
		}
	}
	if len(t.outcomes) > 0 {
		r.Folds, r.Predictions = r.Outcomes[0].Folds, r.Outcomes[0].Predictions
		r.manifest.Tested = t.outcomes[0].summariseTests(&r.manifest, r.Predictions)
	}
	if t.next != nil {
		if err := t.learnNext(ctx, starts[len(starts)-1]); err != nil {
			return err
		}
	}
	if t.config.From != "" {
		t.previous.keepRest(&r.manifest, r.weights)
	}
	return nil
}
