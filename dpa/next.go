//go:build cgo

package dpa

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/edscore-go/edscore/internal/eval/logistic"
	"github.com/edscore-go/edscore/internal/eval/metrics"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/seed"
)

// learnNext fits the regressions for the next answer, trains a network to correct the richer one, and tests them all.
// As for scores, the regressions are fitted again with the validation students before the test.
func (t *trainer) learnNext(ctx context.Context, from start) error {
	split, terms := t.next, vocabulary{}
	next := &logs.Next{Tower: from.spec, Inputs: t.allInputs()}
	next.Tower.Causal = true
	describeParts(next, split.log, split.train, t.codebook)
	trained := terms.read(split.log, split.train, t.codebook, next)
	validation := terms.read(split.log, split.validation, t.codebook, next)
	test := terms.read(cmp.Or(split.other, split.log), split.test, t.codebook, next)
	for _, set := range []*answerSet{trained, validation, test} {
		if rows, _ := set.marked(everyone); len(rows) == 0 {
			return errors.New("the next answer can't be learned: too few students have answers that were marked")
		}
	}
	t.session.Log.Info("next-answer: fitting the regressions")
	first, final := terms.fit(trained), terms.fit(trained, validation)
	if *t.config.Finetune.Blend {
		next.Weights = terms.byKey(final.rich)
		terms.crossFit(trained)
		validation.guess(first.rich, everyone)
		test.guess(final.rich, everyone)
	} else {
		for _, set := range []*answerSet{trained, validation, test} {
			set.guess(make([]float64, len(terms)), everyone)
		}
	}

	arrays, err := startingWeights(from, next.Inputs)
	if err != nil {
		return err
	}
	params := train.NewParams(t.session.Device, seed.For(t.config.Seed, "next"))
	defer params.Free()
	return torch.Do(func() error {
		root := params.Root()
		net := logs.NewNextNetwork(logs.NewEncoder(root.Sub("encoder").From(arrays), next.Tower, t.schema, next.Inputs), root)
		if err := params.Err(); err != nil {
			return err
		}
		job := t.nextJob(net, trained, validation)
		job.Params = params
		job.Key = schedule.Fingerprint("next", from.key, t.config.Preset, t.config.Finetune, job.Seed, trained.seqs, validation.seqs, trained.priors)
		weights, err := t.session.Run(ctx, job)
		if err != nil {
			return err
		}
		t.result.manifest.Next = next
		nn.Put(t.result.weights, logs.NextName+".", weights)

		fold := Fold{Name: TestFold, Labels: len(trained.credits), Validation: map[string]float64{}}
		validated := t.predictNext(net, validation, first)
		for _, p := range validated {
			for method, value := range p.Methods {
				fold.Validation[method] += metrics.Brier(p.Score.Value, value) / float64(len(validated))
			}
		}
		t.result.Outcomes = append(t.result.Outcomes, Outcome{
			Name: KindNextAnswer, Kind: KindNextAnswer, Folds: []Fold{fold}, Predictions: t.predictNext(net, test, final),
		})
		return nil
	})
}

func (t *trainer) nextJob(net *logs.NextNetwork, trained, validation *answerSet) train.Job {
	const warmup = 20
	c, size := t.config.Finetune, t.next.finetuneSize(t.config)
	job := train.Job{
		Name: KindNextAnswer, Seed: seed.For(t.config.Seed, "next"), Steps: size.steps, TokensPerGiB: logs.TokensPerGiB,
		Stopping: &train.Stopping{Every: size.every, Patience: c.Patience},
		Optimizer: train.Optimizer{
			Adam: paperAdam, Decay: 0.05, Average: 0.98,
			Rate: func(step int) float64 { return 2 * c.LearningRate * min(1, float64(step)/warmup) },
		},
	}
	job.Optimizer.Clip = 1
	job.Heads = []train.Head{{Name: KindNextAnswer, Weight: 1}}
	_, marked := validation.marked(everyone)
	ownStudents := t.session.Rank.Share(validation.seqs.Len(), framedLength(validation.seqs))
	mine := validation.excerpt(stats.Pick(validation.wholeSpans(), ownStudents))
	job.Stopping.Error = func() (total float64, _ error) {
		for at, chance := range t.nextChances(net, mine) {
			if credit := mine.credits[at]; !math.IsNaN(credit) {
				total += metrics.Brier(credit, chance)
			}
		}
		return total / float64(len(marked)), nil
	}

	order, whole := schedule.NewOrder(len(trained.students), size.batch, job.Seed), trained.wholeSpans()
	usualPositions := float64(min(size.batch, len(whole))) * float64(len(trained.credits)) / float64(len(whole))
	job.Prepare = func(_ context.Context, step, partSize int) (train.Work, error) {
		spans, rng := stats.Pick(whole, order.Batch(step)), seed.Rand(job.Seed, "window", step)
		for i, span := range spans {
			if excess := span[1] - span[0] - t.schema.MaxLength; excess > 0 {
				start := span[0] + rng.IntN(excess+1)
				spans[i] = [2]int{start, start + t.schema.MaxLength}
			}
		}
		spans = stats.Pick(spans, t.session.Rank.Share(len(spans), func(i int) int { return spans[i][1] - spans[i][0] + 1 }))
		var work train.Work
		for _, chunk := range ml.Chunks(len(spans), partSize, func(i int) int { return spans[i][1] - spans[i][0] + 1 }) {
			part := trained.excerpt(spans[chunk[0]:chunk[1]])
			work.Tokens += len(part.credits)
			work.Parts = append(work.Parts, func(pass *nn.Pass) []train.Loss {
				loss := nextLoss(net, pass, part)
				loss.Value = loss.Value.Scale(1 / usualPositions) // so every answer weighs the same, in any batch
				return []train.Loss{loss}
			})
		}
		return work, nil
	}
	return job
}

// nextLoss sums the cross-entropy of the marked answers.
func nextLoss(net *logs.NextNetwork, pass *nn.Pass, set *answerSet) train.Loss {
	targets, isMarked := make([]float32, len(set.credits)), make([]float32, len(set.credits))
	for at, credit := range set.credits {
		if !math.IsNaN(credit) {
			targets[at], isMarked[at] = float32(credit), 1
		}
	}
	logits := torch.Of(net.Forward(pass, set.seqs, set.priors)).Reshape(-1)
	each := logits.BinaryCrossEntropy(logits.Device().Floats(targets))
	return train.Loss{
		Value:    each.Mul(logits.Device().Floats(isMarked)).Sum(),
		Accuracy: train.BinaryAccuracy(logits, set.credits),
	}
}

// wholeSpans returns the positions of each student.
func (set *answerSet) wholeSpans() (spans [][2]int) {
	for i := range set.seqs.Len() {
		start, end := set.seqs.Span(i)
		spans = append(spans, [2]int{start, end})
	}
	return spans
}

// excerpt returns what the network reads of some runs of positions.
func (set *answerSet) excerpt(spans [][2]int) *answerSet {
	part := &answerSet{}
	for _, span := range spans {
		part.seqs.Append(set.seqs, span[0], span[1])
		part.credits = append(part.credits, set.credits[span[0]:span[1]]...)
		part.priors = append(part.priors, set.priors[span[0]:span[1]]...)
	}
	return part
}

// nextChances returns the model's probability for each position.
func (t *trainer) nextChances(net *logs.NextNetwork, set *answerSet) (chances []float64) {
	runner, spans := torch.Inline{Device: t.session.Device}, set.wholeSpans()
	run := func(b ml.Backend, first, end int) {
		part := set.excerpt(spans[first:end])
		if len(part.credits) == 0 {
			return
		}
		for _, logit := range net.Forward(nn.Predicting(b), part.seqs, part.priors).Values() {
			chances = append(chances, logistic.Sigmoid(float64(logit)))
		}
	}
	if err := ml.InParts(context.Background(), runner, len(spans), runner.PartSize(logs.TokensPerGiB), framedLength(set.seqs), run); err != nil {
		ml.Fail("%w", err)
	}
	return chances
}

// predictNext returns what each method makes of every marked answer.
func (t *trainer) predictNext(net *logs.NextNetwork, set *answerSet, r regressors) (predictions []Prediction) {
	chances := t.nextChances(net, set)
	for i, span := range set.wholeSpans() {
		for at := span[0]; at < span[1]; at++ {
			if math.IsNaN(set.credits[at]) {
				continue
			}
			chance, row := chances[at], set.rows[at]
			methods := map[string]float64{
				"model":    chance,
				"mean":     r.mean,
				"logistic": logistic.Sigmoid(logistic.Dot(row[:logs.BaselineTerms], r.baseline)),
			}
			if *t.config.Finetune.Blend {
				methods["ridge"] = logistic.Sigmoid(logistic.Dot(row, r.rich))
			}
			predictions = append(predictions, Prediction{
				Score:    Score{Student: set.students[i], Value: set.credits[at], Fold: TestFold, Outcome: KindNextAnswer},
				Estimate: Estimate{Value: chance, Low: chance, High: chance, Interactions: at - span[0]},
				Methods:  methods,
				Progress: 1,
			})
		}
	}
	return predictions
}
