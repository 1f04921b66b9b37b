//go:build cgo

package sciedbert

import (
	"context"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

// Each is part of its checkpoints' keys. Raise it, and schedule.Recipe, when a change in the code changes what is learned.
const pretrainRecipe, finetuneRecipe = 1, 2

// trainer is one call of Train.
type trainer struct {
	*plan
	session *train.Session
}

// Train continues pre-training the base, fine-tunes it, and tests it beside the baselines.
// With no scored answers to train on it only pre-trains, for [Result.SavePretrained].
// If ctx is cancelled it saves its work in options.Dir, and a later call takes that up.
func Train(ctx context.Context, data Data, config Config, options training.Options) (*Result, error) {
	result := &Result{}
	err := train.With(options, func(s *train.Session) error {
		planned, err := newPlan(ctx, s.Notes, data, config)
		if err != nil {
			return err
		}
		r := &trainer{plan: planned, session: s}
		result.Overview = r.overview()
		s.Log.Info("text is " + result.Overview.Casing)
		for _, p := range r.plans {
			if err := r.trainFold(ctx, p, result); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// trainFold trains and tests one fold's model, and adds it to the result. The first is the one to ship.
func (r *trainer) trainFold(ctx context.Context, p foldPlan, result *Result) error {
	from := r.base
	for _, stage := range p.stages {
		next, out, err := r.pretrain(ctx, from, stage)
		if err != nil {
			return err
		}
		from, result.Stages = next, append(result.Stages, out)
		if result.model == nil {
			result.pretrained = append(result.pretrained, next)
		}
	}
	m := p.model
	if len(m.Items) == 0 {
		return nil
	}

	validation, test, unscored := m.EncodeAll(answersOf(p.validation), 1), m.EncodeAll(answersOf(p.test), 1), m.EncodeAll(p.unscored, 1)
	tasks := r.tasks(p, "finetune")
	encoders, err := r.trainEncoders(ctx, from, p.fold, tasks, validation, test, unscored)
	if err != nil {
		return err
	}
	rivals, agreement, err := r.fitDecisions(ctx, p, tasks, validation, unscored)
	if err != nil {
		return err
	}
	if p.newItems != nil {
		if rivals[m.NewItem], err = r.fitNewItem(ctx, from, p, validation, result); err != nil {
			return err
		}
	}
	result.Validation += agreement / float64(len(r.plans))
	for i, a := range p.test {
		result.Predictions = append(result.Predictions, predict(m, a, p.name, test[i], rivals))
	}
	if err := r.scorePrevious(ctx, result.Predictions[len(result.Predictions)-len(p.test):]); err != nil {
		return err
	}
	summariseTests(m, result.Predictions[len(result.Predictions)-len(p.test):])
	if r.Finetune.Ship == shipBaseline {
		m.Outputs, encoders = nil, nil
		for _, it := range m.Items {
			it.Encoder, it.Offset = noEncoder, 0
		}
	}
	if result.model == nil {
		result.model, result.encoders = r.previous.merge(m, encoders)
	}
	return result.measure(m, p.name)
}

// fitNewItem calibrates the scoring of new questions on held-out ones. If the model learned from every question,
// another is trained in the same way without some of them, and then dropped.
func (r *trainer) fitNewItem(ctx context.Context, from *checkpoint, p foldPlan, validation []reading, result *Result) (rival, error) {
	held := *p.newItems
	only, tasks := held.model.Items[0], r.tasks(held, "new-items")
	readings := held.model.EncodeAll(answersOf(held.validation), 1)
	if r.pooled() {
		for i := range readings {
			readings[i].Logits = validation[i].Logits
		}
	} else if _, err := r.trainEncoders(ctx, from, held.fold, tasks, readings); err != nil {
		return rival{}, err
	}
	alone := *r.plan
	alone.Finetune.Blend = new(false) // a new question has no n-grams of its own
	rivals, agreement, err := alone.fitDecisions(ctx, held, tasks, readings, nil)
	p.model.NewItem.Decision = only.Decision
	result.NewItemValidation += agreement / float64(len(r.plans))
	return rivals[only], err
}

// trainEncoders returns the weights of each task's encoder, and fills in the logits of some held-out answers.
func (r *trainer) trainEncoders(ctx context.Context, from *checkpoint, f fold, tasks []task, heldOut ...[]reading) (encoders []nn.Arrays, err error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	waiting := tasks[0].model.ByEncoder(heldOut...)
	for _, t := range tasks {
		learn := r.finetune
		if r.Finetune.Encoder == frozen {
			learn = r.fitHeads
		}
		arrays, err := learn(ctx, from, f, t)
		if err != nil {
			return nil, err
		}
		err = r.withScorer(t, arrays, func(n answers.Network, device ml.Device, partSize int) error {
			return n.Fill(ctx, device, partSize, waiting[t.encoder])
		})
		if err != nil {
			return nil, err
		}
		encoders = append(encoders, arrays)
	}
	return encoders, nil
}

// withScorer loads a task's network as a scorer on this device would, so that a model is tested as it is shipped.
func (r *trainer) withScorer(t task, arrays nn.Arrays, use func(n answers.Network, device ml.Device, partSize int) error) error {
	device, err := devices.Open(r.session.Device.String(), ml.Options{Threads: torch.Threads()}, nil)
	if err != nil {
		return err
	}
	defer device.Close()
	params := nn.NewParams(device, 0)
	n := t.model.NewNetwork(t.encoder, answers.SourcesUnder(params.Root().From(arrays)))
	if err := params.Err(); err != nil {
		return err
	}
	return use(n, device, device.PartSize(answers.TokensPerGiB))
}
