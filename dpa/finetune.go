package dpa

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/method"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
)

// finetuneWarmup is the number of steps over which fine-tuning's learning rate rises to its peak.
const finetuneWarmup = 20

// finetuned is a network after fine-tuning on one fold.
type finetuned struct {
	method.Scaling
	weights nn.Arrays
	// predicted has room for every query. It is filled in for the students that the network didn't train on.
	predicted []float64
}

// meanError returns the network's mean error on some queries.
func (n finetuned) meanError(o *outcomeData, queries []int) (mean float64) {
	for _, q := range queries {
		mean += o.target.Error(o.labels[q], n.predicted[q]) / float64(len(queries))
	}
	return mean
}

// finetuning describes the encoder of a fine-tuned network.
func (t *trainer) finetuning(from start) logs.Encoding {
	e := from.Encoding
	e.Forecasts = nil
	if t.config.preset().unhides {
		e.Inputs = t.allInputs()
	}
	return e
}

// startingWeights returns an encoder's weights for fine-tuning as another encoding.
// The embedding of an input that the encoder has never read starts at zero.
func (t *trainer) startingWeights(from start, as logs.Encoding) (nn.Arrays, error) {
	arrays, err := from.arrays()
	if err != nil {
		return nil, err
	}
	arrays = t.refit(arrays, as)
	for _, feature := range as.Inputs {
		if !slices.Contains(from.Inputs, feature) {
			table := arrays[logs.EmbeddingPrefix+feature]
			table.Data = make([]float32, len(table.Data))
			arrays[logs.EmbeddingPrefix+feature] = table
		}
	}
	return arrays, nil
}

// finetuner trains a network on one fold of one outcome.
type finetuner struct {
	*trainer
	outcome *outcomeData
	fold    fold
	seed    uint64
	network logs.Network
	runner  ml.Runner
	scaling method.Scaling
}

// finetune trains a network on a fold, and predicts every query whose student it didn't train on.
func (t *trainer) finetune(ctx context.Context, name string, o *outcomeData, f fold, from start) (finetuned, error) {
	encoding := t.finetuning(from)
	arrays, err := t.startingWeights(from, encoding)
	if err != nil {
		return finetuned{}, err
	}
	tuner := finetuner{
		trainer: t,
		outcome: o,
		fold:    f,
		seed:    seed.For(t.config.Seed, "finetune", f.name),
		scaling: o.target.Scaling(stats.Pick(o.labels, f.train)),
	}
	params := train.NewParams(t.session.Device, tuner.seed)
	defer params.Close()
	encoder := logs.NewEncoder(params.Root().Sub("encoder").From(arrays), t.schema, encoding)
	tuner.network, tuner.runner = logs.NewNetwork(encoder, params.Root().Sub("head")), params
	if err := params.Err(); err != nil {
		return finetuned{}, err
	}
	if from.weights != nil && t.config.preset().adaptsRates {
		setRates(params, from)
	}
	job := tuner.job(ctx)
	job.Name = t.prefix + name
	job.Params = params
	job.Key = tuner.key(from)
	out := finetuned{Scaling: tuner.scaling}
	if out.weights, err = t.session.Run(ctx, job); err != nil {
		return out, err
	}
	out.predicted, err = tuner.predict(ctx, o.queriesOf(slices.Concat(f.validation, f.test, o.cohort)))
	return out, err
}

// setRates lets the weights that start afresh on a pre-trained encoder catch up with the rest. It freezes
// the exercises' embeddings, which have weights enough to learn a few students by heart.
func setRates(params train.Params, from start) {
	const freshRate = 10
	for _, p := range params.List {
		feature, isEmbedding := strings.CutPrefix(p.Name, "encoder."+logs.EmbeddingPrefix)
		isFresh := !p.Loaded || isEmbedding && !slices.Contains(from.Inputs, feature)
		if isFresh {
			p.Rate *= freshRate
		} else if feature == pretrain.Exercise {
			p.Rate = 0
			params.Track(p.Tensor, false)
		}
	}
}

// key identifies all that decides what the network learns.
func (t finetuner) key(from start) string {
	o, f := t.outcome, t.fold
	settings := t.config.Finetune
	settings.Ship = ""
	settings.Cutoffs = nil
	key := schedule.Fingerprint(from.key, t.config.Preset, settings, t.seed,
		subset(o.Seqs, f.train), stats.Pick(o.labels, f.train),
		subset(o.Seqs, f.validation), stats.Pick(o.labels, f.validation))
	key = schedule.Fingerprint(key, o.learnsEarly(), o.target.IsProbability())
	return schedule.Revised(key, finetuneRecipe)
}

func (t finetuner) job(ctx context.Context) train.Job {
	settings := t.config.Finetune
	size := t.outcome.finetuneSize(t.fold, t.config)
	order := schedule.NewOrder(len(t.fold.train), size.batch, t.seed)
	job := train.Job{
		Seed:         t.seed,
		Steps:        size.steps,
		TokensPerGiB: logs.TokensPerGiB,
		Heads:        []train.Head{{Name: t.outcome.target.Kind(), Weight: 1}},
		Optimizer:    t.config.preset().finetuning.optimizer(warmUpTo(settings.LearningRate)),
		Stopping: &train.Stopping{
			Every:    size.every,
			Patience: settings.Patience,
			// A step is saved only when it is whole, so its validation is not cut short.
			Error: func() (float64, error) { return t.validate(context.WithoutCancel(ctx)) },
		},
		Prepare: func(_ context.Context, step, partSize int) (train.Work, error) {
			return t.work(stats.Pick(t.fold.train, order.Batch(step)), step, partSize), nil
		},
	}
	if t.config.preset().redraws {
		job.Redraw = t.config.Model.Redraw
	}
	return job
}

// warmUpTo returns a learning rate that rises to its peak, and then stays there.
func warmUpTo(peak float64) func(step int) float64 {
	return func(step int) float64 { return peak * min(1, float64(step)/finetuneWarmup) }
}

// work crops a batch of scores' histories, and cuts this rank's share of them into parts.
func (t finetuner) work(batch []int, step, partSize int) (work train.Work) {
	o := t.outcome
	crops := t.crop(batch, seed.Rand(t.seed, "crop", step))
	mine := t.session.Rank.Share(len(batch), crops.framedLength)
	myCrops := spans(stats.Pick(crops, mine))
	myLabels := stats.Pick(o.labels, stats.Pick(batch, mine))
	for _, chunk := range ml.Chunks(len(mine), partSize, myCrops.framedLength) {
		seqs := myCrops[chunk[0]:chunk[1]].cut(o.Seqs)
		labels := myLabels[chunk[0]:chunk[1]]
		work.Tokens += seqs.Positions()
		work.Parts = append(work.Parts, func(pass *nn.Pass) []train.Loss {
			outputs := t.network.Forward(pass, t.network.Framing.Frame(pass, seqs)).Float()
			loss := t.loss(pass, outputs, labels)
			loss.Value = loss.Value.Scale(1 / float64(len(batch)))
			return []train.Loss{loss}
		})
	}
	return work
}

// crop augments a batch: a part of a history is one more example of the same score. Each loses some of its
// start. If the model learns to predict early, a third of them are cut short too.
func (t finetuner) crop(batch []int, rng *rand.Rand) spans {
	crops := make(spans, len(batch))
	for i, example := range batch {
		start, end := t.outcome.Seqs.Span(example)
		cutsShort := t.outcome.learnsEarly() && rng.IntN(3) == 0
		if cutsShort {
			length, earlier := t.outcome.drawShorter(example, rng)
			end = start + length
			crops[i].earlier = earlier
		}
		start += int(rng.Float64() * float64(end-start) * t.config.preset().crop)
		crops[i].start = start
		crops[i].end = end
	}
	return crops
}

// loss sums the cross-entropy of a probability, or the preset's error of a number.
func (t finetuner) loss(b ml.Backend, outputs ml.Tensor, labels []float64) train.Loss {
	if t.scaling.Logistic {
		targets := stats.Convert[float32](labels)
		truth := train.Column(b, targets)
		logits := outputs.Shift(t.scaling.Mean)
		return train.Loss{
			Value:    logits.BinaryCrossEntropy(truth).Sum(),
			Accuracy: train.BinaryAccuracy(logits, targets),
		}
	}
	standardised := make([]float32, len(labels))
	for i, label := range labels {
		standardised[i] = float32((label - t.scaling.Mean) / t.scaling.Deviation)
	}
	squared := train.SquaredError(outputs, train.Column(b, standardised))
	if smoothing := t.config.preset().smoothing; smoothing > 0 {
		return train.Loss{Value: squared.Shift(smoothing).Sqrt().Sum()}
	}
	return train.Loss{Value: squared.Sum()}
}

// validate returns this rank's part of the mean error on the validation fold.
func (t finetuner) validate(ctx context.Context) (float64, error) {
	o, all := t.outcome, t.fold.validation
	share := t.session.Rank.Share(len(all), func(i int) int { return o.Length(all[i]) + 1 })
	mine := stats.Pick(all, share)
	outputs, err := infer(ctx, t.runner, t.network.Framing, t.network.Forward, subset(o.Seqs, mine))
	if err != nil {
		return 0, err
	}
	total := 0.0
	for j, output := range outputs {
		total += o.target.Error(o.labels[mine[j]], t.scaling.Score(output[0]))
	}
	return total / float64(len(all)), nil
}

// predict returns the network's score for each of some queries, in a list that has room for all the outcome's.
func (t finetuner) predict(ctx context.Context, queries []int) ([]float64, error) {
	o := t.outcome
	predicted := make([]float64, len(o.queries))
	for chunk := range slices.Chunk(queries, queriesAtOnce) {
		var examples logs.Examples
		for index, p := range o.pasts(chunk) {
			q := o.queries[index]
			examples.Add(o.codebooks[q.score], p, q.at, o.window)
		}
		outputs, err := infer(ctx, t.runner, t.network.Framing, t.network.Forward, examples.Seqs)
		if err != nil {
			return nil, err
		}
		for j, output := range outputs {
			predicted[chunk[j]] = t.scaling.Score(output[0])
		}
	}
	return predicted, nil
}
