package sciedbert

import (
	"context"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/training"
)

// These are parts of the checkpoints' keys. Raise one, and schedule.Recipe, when a change in the code
// changes what is learned.
const (
	pretrainRecipe = 1
	finetuneRecipe = 2
)

// trainer is one call of Train.
type trainer struct {
	*plan
	session *train.Session
	result  *Result
}

// Train continues pre-training the base, fine-tunes it, and tests it beside the baselines.
// With no scored answers to train on it only pre-trains, for [Result.SavePretrained].
//
// If ctx is cancelled it saves its work in options.Dir, and a later call takes that up. The same data,
// settings and seed give the same result on one machine, however often it is interrupted.
func Train(ctx context.Context, data Data, config Config, options training.Options) (*Result, error) {
	result := &Result{}
	err := train.With(options, func(s *train.Session) error {
		planned, err := newPlan(ctx, s.Notes, data, config)
		if err != nil {
			return err
		}
		t := &trainer{plan: planned, session: s, result: result}
		return t.run(ctx)
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// run fills in the result. The first fold's model is the one that is saved.
func (t *trainer) run(ctx context.Context) error {
	t.result.Overview = t.overview()
	t.result.HeldOut = t.newTable()
	t.Log.Info("text is " + t.result.Overview.Casing)
	var saved []nn.Arrays
	for i, f := range t.foldPlans {
		pretrained, err := t.pretrainFold(ctx, f)
		if err != nil {
			return err
		}
		if i == 0 {
			t.result.pretrained = pretrained[1:]
		}
		if len(f.model.Items) == 0 {
			continue
		}
		encoders, err := t.trainFold(ctx, pretrained[len(pretrained)-1], f)
		if err != nil {
			return err
		}
		if i == 0 {
			saved = encoders
		}
	}
	m := t.foldPlans[0].model
	if len(m.Items) == 0 {
		return nil
	}
	if err := t.result.holdUnready(m, !t.Split.Untested); err != nil {
		return err
	}
	if t.previous != nil {
		m, saved = t.previous.merge(m, saved)
	}
	t.result.model = m
	t.result.encoders = saved
	return nil
}

// pretrainFold runs a fold's stages. It returns the base, and then the checkpoint after each stage.
func (t *trainer) pretrainFold(ctx context.Context, f foldPlan) ([]*checkpoint, error) {
	checkpoints := []*checkpoint{t.base}
	for i, stage := range f.stages {
		next, outcome, err := t.pretrain(ctx, checkpoints[i], stage)
		if err != nil {
			return nil, err
		}
		checkpoints = append(checkpoints, next)
		t.result.Stages = append(t.result.Stages, outcome)
	}
	return checkpoints, nil
}

// trainFold fine-tunes, calibrates and tests a fold's model. It returns the weights of the model's encoders.
func (t *trainer) trainFold(ctx context.Context, from *checkpoint, f foldPlan) ([]nn.Arrays, error) {
	m := f.model
	validation := encodeAll(m, answersOf(f.validation))
	test := encodeAll(m, answersOf(f.test))
	unscored := encodeAll(m, f.unscored)
	tasks := t.tasks(f, "finetune")
	encoders, err := t.trainEncoders(ctx, from, f, tasks, validation, test, unscored)
	if err != nil {
		return nil, err
	}

	others, agreement, err := t.fitDecisions(ctx, t.session.Cache(), f, tasks, validation, unscored)
	if err != nil {
		return nil, err
	}
	t.addValidation("validation", agreement)
	if f.newItems != nil {
		if others[m.NewItem], err = t.fitNewItem(ctx, from, f, validation); err != nil {
			return nil, err
		}
	}

	cases := f.testAll(test, others)
	f.addTo(&t.result.HeldOut, cases)
	return encoders, t.scorePrevious(ctx, f.test, cases)
}

// addValidation adds a fold's agreement to the mean over the folds.
func (t *trainer) addValidation(name string, agreement float64) {
	metric := MetricAccuracy
	if t.ordered {
		metric = MetricQWK
	}
	t.result.HeldOut.Validation[name+"_"+metric] += agreement / float64(len(t.foldPlans))
}

// fitNewItem calibrates the scoring of new questions on held-out ones, and returns their rivals. If the model
// learned from every question, another is trained in the same way without some of them, and then dropped.
func (t *trainer) fitNewItem(
	ctx context.Context, from *checkpoint, f foldPlan, validation []answers.Encoded,
) (rivals, error) {
	held := *f.newItems
	tasks := t.tasks(held, "new-items")
	encoded := encodeAll(held.model, answersOf(held.validation))
	if t.holdsOutItems() {
		for i := range encoded {
			encoded[i].Logits = validation[i].Logits
		}
	} else if _, err := t.trainEncoders(ctx, from, held, tasks, encoded); err != nil {
		return nil, err
	}
	unblended := *t.plan
	unblended.Finetune.Blend = new(false) // A new question has no n-grams of its own.
	others, agreement, err := unblended.fitDecisions(ctx, t.session.Cache(), held, tasks, encoded, nil)
	if err != nil {
		return nil, err
	}
	only := held.model.Items[0]
	f.model.NewItem.Decision = only.Decision
	t.addValidation("new_item_validation", agreement)
	return others[only], nil
}

// trainEncoders returns the weights of each task's encoder, and fills in the logits of some held-out answers.
func (t *trainer) trainEncoders(
	ctx context.Context, from *checkpoint, f foldPlan, tasks []encoderTask, heldOut ...[]answers.Encoded,
) (encoders []nn.Arrays, err error) {
	learn := t.finetune
	if t.Finetune.Encoder == EncoderFrozen {
		learn = t.fitHeads
	}
	waiting := f.model.ByEncoder(heldOut...)
	for _, task := range tasks {
		arrays, err := learn(ctx, from, f.fold, task)
		if err != nil {
			return nil, err
		}
		logits, err := t.logitsOf(ctx, task, arrays, answers.Candidates(waiting[task.encoder]))
		if err != nil {
			return nil, err
		}
		answers.SetLogits(waiting[task.encoder], logits)
		encoders = append(encoders, arrays)
	}
	return encoders, nil
}

// logitsOf returns what a task's network makes of some sequences.
func (t *trainer) logitsOf(
	ctx context.Context, task encoderTask, arrays nn.Arrays, sequences []answers.Sequence,
) ([][]float64, error) {
	inputs := lists.Map(
		sequences,
		func(s answers.Sequence) []any { return []any{s.IDs, s.Second, s.Item.Offset, s.Item.Levels} },
	)
	key := schedule.Fingerprint(folder.Weights(arrays), task.model.BERT, task.model.Pooling, inputs)
	return store.Remember(t.session.Cache(), key, func() (logits [][]float64, err error) {
		err = t.withScorer(task, arrays, func(n answers.Network, device ml.Device, partSize int) (err error) {
			logits, err = n.Logits(ctx, device, partSize, sequences)
			return err
		})
		return logits, err
	})
}

// withScorer loads a task's network as a scorer on this device would, so that a model is tested as it is shipped.
func (t *trainer) withScorer(
	task encoderTask, arrays nn.Arrays, use func(n answers.Network, device ml.Device, partSize int) error,
) error {
	device := t.session.Device.NewDevice(ml.Options{Threads: native.TrainingThreads()})
	defer device.Close()
	params := nn.NewParams(device, 0)
	n := task.model.NewNetwork(task.encoder, answers.SourcesUnder(params.Root().From(arrays)))
	if err := params.Err(); err != nil {
		return err
	}
	return use(n, device, device.PartSize(answers.TokensPerGiB))
}
