package dpa

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edscore-go/edscore/evaluate/heldout"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/method/linear"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/seed"
)

// nextAnswer names that target, and its stage.
const nextAnswer = "next-answer"

// The regressions for the next answer. The baseline is the "Best-LR" of Gervet et al. (2020).
var (
	nextMean     = heldout.Method{Name: MethodMean, Role: heldout.Constant}
	nextBaseline = heldout.Method{Name: "logistic", About: "a regression on counts of earlier answers"}
	nextRidge    = heldout.Method{
		Name:  "ridge",
		About: "a regression on recent answers, which a network corrects",
		Role:  heldout.Part,
	}
)

// learnNext fits the regressions for the next answer, trains a network to correct the richer one, and tests them all.
func (t *trainer) learnNext(ctx context.Context, from start) error {
	next := &logs.Next{Encoding: logs.Encoding{Tower: from.Tower, Inputs: t.allInputs()}}
	next.Tower.Causal = true
	curriculum := t.result.manifest.Curriculum
	data, err := t.next.read(ctx, t.codebook, curriculum)
	if err != nil {
		return err
	}
	data.cache = t.session.Cache()
	t.session.Log.Info("next-answer: fitting the regressions")
	if err := data.fitRegressions(ctx); err != nil {
		return err
	}
	if *t.config.Finetune.Blend {
		next.Weights = data.terms.prune(data.final.rich)
		if err := data.setPriors(ctx); err != nil {
			return err
		}
	} else {
		data.setFlatPriors()
	}
	if err := t.learnPlacement(ctx, next.Weights); err != nil {
		return err
	}
	data.test.place(curriculum)

	arrays, err := t.startingWeights(from, next.Encoding)
	if err != nil {
		return err
	}
	learner := nextLearner{trainer: t, data: data, seed: seed.For(t.config.Seed, "next")}
	params := train.NewParams(t.session.Device, learner.seed)
	defer params.Close()
	encoder := logs.NewEncoder(params.Root().Sub("encoder").From(arrays), t.schema, next.Encoding)
	learner.network, learner.runner = logs.NewNextNetwork(encoder, params.Root()), params
	if err := params.Err(); err != nil {
		return err
	}
	job := learner.job(ctx, from)
	job.Params = params
	weights, err := t.session.Run(ctx, job)
	if err != nil {
		return err
	}
	tested, err := learner.test(ctx, &t.result.HeldOut)
	if err != nil {
		return err
	}
	next.Provenance = logs.Provenance{Copies: t.copies, Figures: figuresOf(tested, method.YesNo{})}
	t.result.manifest.Next = next
	nn.Put(t.result.weights, logs.NextName+".", weights)
	return nil
}

// nextLearner trains and tests the network for the next answer.
type nextLearner struct {
	*trainer
	data    *nextData
	seed    uint64
	network *logs.NextNetwork
	runner  ml.Runner
}

func (l nextLearner) job(ctx context.Context, from start) train.Job {
	settings := l.config.Finetune
	trained, validation := l.data.train, l.data.validation
	size := l.next.finetuneSize(l.config)
	histories := spansOf(trained.seqs)
	order := schedule.NewOrder(len(histories), size.batch, l.seed)
	// A step's loss is divided by the positions of a usual batch, so that every answer weighs the same in any batch.
	usualPositions := float64(min(size.batch, len(histories))) * float64(len(trained.credits)) / float64(len(histories))
	restraint := regularisation{decay: 0.05, clip: 1, average: 0.98}
	return train.Job{
		Name: nextAnswer,
		Key: schedule.Fingerprint("next", from.key, l.config.Preset, settings, l.seed,
			trained.seqs, validation.seqs, trained.priors),
		Seed:         l.seed,
		Steps:        size.steps,
		TokensPerGiB: logs.TokensPerGiB,
		Heads:        []train.Head{{Name: nextAnswer, Weight: 1}},
		Optimizer:    restraint.optimizer(warmUpTo(2 * settings.LearningRate)),
		Stopping: &train.Stopping{
			Every:    size.every,
			Patience: settings.Patience,
			// A step is saved only when it is whole, so its validation is not cut short.
			Error: l.validator(context.WithoutCancel(ctx)),
		},
		Prepare: func(_ context.Context, step, partSize int) (train.Work, error) {
			batch := l.windowsOf(stats.Pick(histories, order.Batch(step)), seed.Rand(l.seed, "window", step))
			return l.work(batch, partSize, 1/usualPositions), nil
		},
	}
}

// windowsOf takes a window at random from each history that is longer than the network reads.
func (l nextLearner) windowsOf(histories spans, rng *rand.Rand) spans {
	windows := slices.Clone(histories)
	for i, whole := range histories {
		if excess := whole.length() - l.schema.MaxLength; excess > 0 {
			start := whole.start + rng.IntN(excess+1)
			windows[i] = span{start: start, end: start + l.schema.MaxLength}
		}
	}
	return windows
}

// work cuts this rank's share of a batch into parts. Each answer's loss has the given weight.
func (l nextLearner) work(batch spans, partSize int, weight float64) (work train.Work) {
	mine := l.shareOf(batch)
	for _, chunk := range ml.Chunks(len(mine), partSize, mine.framedLength) {
		part := l.data.train.excerpt(mine[chunk[0]:chunk[1]])
		work.Tokens += len(part.credits)
		work.Parts = append(work.Parts, func(pass *nn.Pass) []train.Loss {
			loss := l.loss(pass, part)
			loss.Value = loss.Value.Scale(weight)
			return []train.Loss{loss}
		})
	}
	return work
}

// shareOf returns the spans that fall to this rank.
func (l nextLearner) shareOf(all spans) spans {
	return stats.Pick(all, l.session.Rank.Share(len(all), all.framedLength))
}

// loss sums the cross-entropy of the marked answers.
func (l nextLearner) loss(pass *nn.Pass, set *answerSet) train.Loss {
	targets := make([]float32, len(set.credits))
	isMarked := make([]float32, len(set.credits))
	for at, credit := range set.credits {
		if !math.IsNaN(credit) {
			targets[at] = float32(credit)
			isMarked[at] = 1
		}
	}
	logits := l.network.Forward(pass, set.seqs, set.priors).Float()
	each := logits.BinaryCrossEntropy(train.Column(pass, targets))
	return train.Loss{
		Value:    each.Mul(train.Column(pass, isMarked)).Sum(),
		Accuracy: train.BinaryAccuracy(logits, set.credits),
	}
}

// validator returns a function that gives this rank's part of the Brier score on the validation students.
func (l nextLearner) validator(ctx context.Context) func() (float64, error) {
	all := l.data.validation
	mine := all.excerpt(l.shareOf(spansOf(all.seqs)))
	marked := all.countMarked()
	return func() (float64, error) {
		probabilities, err := l.probabilities(ctx, mine)
		if err != nil {
			return 0, err
		}
		total := 0.0
		for at, credit := range mine.credits {
			if !math.IsNaN(credit) {
				total += metrics.Brier(credit, probabilities[at])
			}
		}
		return total / float64(marked), nil
	}
}

// probabilities returns the model's probability of a right answer at each position.
func (l nextLearner) probabilities(ctx context.Context, set *answerSet) (all []float64, err error) {
	histories := spansOf(set.seqs)
	err = inParts(ctx, l.runner, set.seqs, func(b ml.Backend, first, end int) {
		part := set.excerpt(histories[first:end])
		if len(part.credits) == 0 {
			return
		}
		for _, logit := range l.network.Forward(nn.Predicting(b), part.seqs, part.priors).Values() {
			all = append(all, linear.Sigmoid(float64(logit)))
		}
	})
	return all, err
}

// test measures every method on the validation students, and adds the answers of the test students to a table.
func (l nextLearner) test(ctx context.Context, table *heldout.Table) ([]heldout.Case, error) {
	validated, err := l.predict(ctx, l.data.validation, l.data.first)
	if err != nil {
		return nil, err
	}
	fold := heldout.Fold{Name: testFold, Labels: len(l.data.train.credits), Validation: map[string]float64{}}
	for _, c := range validated {
		for name, p := range c.By {
			fold.Validation[name] += method.YesNo{}.Error(c.Truth.Value, p.Value) / float64(len(validated))
		}
	}
	for _, m := range []heldout.Method{nextRidge, nextMean, nextBaseline} {
		if !slices.ContainsFunc(table.Methods, func(listed heldout.Method) bool { return listed.Name == m.Name }) {
			table.Methods = append(table.Methods, m)
		}
	}
	target := heldout.Target{Name: nextAnswer, Kind: heldout.NextAnswer, Folds: []heldout.Fold{fold}}
	target.Labels = l.data.train.countMarked() + l.data.validation.countMarked()
	table.Targets = append(table.Targets, target)
	tested, err := l.predict(ctx, l.data.test, l.data.final)
	if err != nil {
		return nil, err
	}
	table.Cases = append(table.Cases, tested...)
	return tested, l.addCurve(ctx, table, tested)
}

// predict returns what each method makes of every marked answer.
func (l nextLearner) predict(ctx context.Context, set *answerSet, r regressions) (cases []heldout.Case, err error) {
	probabilities, err := l.probabilities(ctx, set)
	if err != nil {
		return nil, err
	}
	for i, history := range spansOf(set.seqs) {
		for at := history.start; at < history.end; at++ {
			if math.IsNaN(set.credits[at]) {
				continue
			}
			values := map[string]float64{
				heldout.Model:     probabilities[at],
				nextMean.Name:     r.mean,
				nextBaseline.Name: linear.Sigmoid(set.rows[at].baseline().Dot(r.baseline)),
			}
			if *l.config.Finetune.Blend {
				values[nextRidge.Name] = linear.Sigmoid(set.rows[at].Dot(r.rich) + set.rows[at].placed)
			}
			c := newCase(Score{Student: set.students[i], Value: set.credits[at], Outcome: nextAnswer}, values)
			c.Fold = testFold
			c.Length = at - history.start
			cases = append(cases, c)
		}
	}
	return cases, nil
}
