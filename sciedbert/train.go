package sciedbert

import (
	"context"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/answers/calibrate"
	"github.com/edscore-go/edscore/internal/data/folder"
	"github.com/edscore-go/edscore/internal/data/store"
	"github.com/edscore-go/edscore/internal/lists"
	"github.com/edscore-go/edscore/internal/method"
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
	if len(m.Items) == 0 && t.previous == nil {
		return nil
	}
	if err := t.result.holdUnready(m, !t.Split.Untested); err != nil {
		return err
	}
	if t.previous != nil {
		m, saved = t.previous.merge(m, saved, t.Remove)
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

// trainFold fits, calibrates and tests a fold's model. It returns the weights of the model's encoders.
func (t *trainer) trainFold(ctx context.Context, from *checkpoint, f foldPlan) ([]nn.Arrays, error) {
	l, encoders, err := t.finetuneFold(ctx, from, f, "finetune")
	if err != nil {
		return nil, err
	}
	l, unaided, err := t.read(ctx, from, l)
	if err != nil {
		return nil, err
	}
	s, err := t.fitStacks(ctx, t.session.Cache(), l)
	if err != nil {
		return nil, err
	}
	shipped, agreement := s.Blend()
	for it, d := range shipped {
		it.Decision = d
	}
	t.addValidation("validation", agreement)

	contenders, err := t.contenders(ctx, l, s, unaided)
	if err != nil {
		return nil, err
	}
	if f.newItems != nil {
		others, err := t.fitNewItem(ctx, from, l)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, others...)
	}
	if t.needs(method.Encoder) {
		encoders = t.keepIdeas(t.frozen(from), l, encoders)
	}
	cases := l.testAll(contenders)
	f.addTo(&t.result.HeldOut, cases)
	return encoders, t.scorePrevious(ctx, f.test, cases)
}

// finetuneFold trains a fold's networks, if it has any. It returns a lesson whose held-out answers have their logits,
// and the weights of each encoder.
func (t *trainer) finetuneFold(
	ctx context.Context, from *checkpoint, f foldPlan, name string,
) (lesson, []nn.Arrays, error) {
	labelled := f.labelled()
	encoded := encodeAll(f.model, answersOf(labelled))
	l := lesson{
		foldPlan: f,
		chosen:   t.blends,
		pool:     encodeAll(f.model, f.unscored),
		tested:   encodeAll(f.model, answersOf(f.test)),
	}
	tasks := t.tasks(f, name)
	encoders, err := t.trainEncoders(ctx, from, f, tasks, encoded[len(f.train):], l.tested, l.pool)
	for i, a := range labelled {
		encoder := encoded[i].Item.Encoder
		stoppedTraining := encoder != answers.NoEncoder && tasks[encoder].stopsEarly && f.mayStop(a)
		l.taught = append(l.taught, taught{
			Scored:    a,
			Encoded:   encoded[i],
			validates: i >= len(f.train) && !stoppedTraining,
			isKnown:   t.needs(method.Encoder) && t.previous.mayKnow(a),
		})
	}
	return l, encoders, err
}

// frozen returns the encoder in whose states ideas are found, given the one that fine-tuning starts from.
func (t *trainer) frozen(from *checkpoint) *checkpoint {
	if t.previous != nil && t.previous.frozen != nil {
		return t.previous.frozen
	}
	return from
}

// read gives a lesson's answers their ideas, if the model needs those. If the lesson owes something to unscored work,
// and has a test, it also returns one that doesn't.
func (t *trainer) read(ctx context.Context, from *checkpoint, l lesson) (aided lesson, unaided *lesson, err error) {
	compares := len(l.pool)+len(l.stages) > 0 && len(l.test) > 0
	alone := l
	alone.pool = nil
	if !t.needs(method.Encoder) {
		if !compares {
			return l, nil, nil
		}
		return l, &alone, nil
	}

	lessons, err := t.withIdeas(ctx, t.frozen(from), l, compares && len(l.stages) == 0)
	if err != nil || !compares {
		return lessons[0], nil, err
	}
	if len(l.stages) == 0 {
		return lessons[0], &lessons[1], nil
	}
	fromBase, err := t.withIdeas(ctx, t.base, alone, false)
	return lessons[0], &fromBase[0], err
}

// contenders returns all that is tested beside the model, and lists the points of the curve in the result's table.
// unaided may be nil.
func (t *trainer) contenders(ctx context.Context, l lesson, s *calibrate.Stacks, unaided *lesson) ([]contender, error) {
	isNew := func(e answers.Encoded) bool { return e.Item != nil && e.Item == l.model.NewItem }
	if len(l.tested) == 0 || slices.ContainsFunc(l.tested, isNew) ||
		t.holdsOutItems() { // Those have no labels of their own.
		return t.partsAlone(l, s), nil
	}
	curve, err := t.curve(ctx, l, s)
	if err != nil {
		return nil, err
	}
	if unaided != nil {
		alone, err := t.unaided(ctx, *unaided)
		if err != nil {
			return nil, err
		}
		curve = append(curve, alone)
	}
	curve = lists.Filter(curve, func(c contender) bool { return c.decisions != nil })
	for _, c := range curve {
		t.result.HeldOut.Methods = lists.AppendNew(t.result.HeldOut.Methods, c.Method)
	}
	return append(t.partsAlone(l, s), curve...), nil
}

// addValidation adds a fold's agreement to the mean over the folds.
func (t *trainer) addValidation(name string, agreement float64) {
	metric := MetricAccuracy
	if t.ordered {
		metric = MetricQWK
	}
	t.result.HeldOut.Validation[name+"_"+metric] += agreement / float64(len(t.foldPlans))
}

// fitNewItem calibrates the scoring of new questions on held-out ones, and returns its methods alone. If the model
// learned from every question, another is trained in the same way without some of them, and then dropped.
func (t *trainer) fitNewItem(ctx context.Context, from *checkpoint, main lesson) ([]contender, error) {
	unblended := *t
	unblended.plan = new(*t.plan)
	unblended.Finetune.Blend = new(false) // A new question has no n-grams or ideas of its own.

	held := *main.newItems
	only := held.model.Items[0]
	l := lesson{foldPlan: held, chosen: unblended.blends, taught: slices.Clone(main.taught)}
	for i := range l.taught {
		l.taught[i].Encoded.Item = only
	}
	if !t.holdsOutItems() {
		var err error
		if l, _, err = unblended.finetuneFold(ctx, from, held, "new-items"); err != nil {
			return nil, err
		}
	}
	s, err := t.fitStacks(ctx, t.session.Cache(), l)
	if err != nil {
		return nil, err
	}
	fitted, agreement := s.Blend()
	main.model.NewItem.Decision = fitted[only]
	t.addValidation("new_item_validation", agreement)

	var alone []contender
	for k, m := range s.Methods() {
		forNew := decisions{main.model.NewItem: s.Alone(k)[only]}
		alone = append(alone, contender{Method: m.Describe(), decisions: forNew, tested: main.tested})
	}
	return alone, nil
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
