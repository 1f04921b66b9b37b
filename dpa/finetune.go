//go:build cgo

package dpa

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/edscore-go/edscore/internal/eval/logistic"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/logs"
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/ml/weights"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
)

// tablePrefix comes before a feature's name in an encoder's weights.
const tablePrefix = "embedding.feature."

// tuned is a network after fine-tuning on one fold.
type tuned struct {
	logs.Scaling
	weights nn.Arrays
	// predicted has room for every question, and holds those of the students that it didn't train on.
	predicted []float64
}

// finetuneInputs names what the fine-tuned network reads. The paper keeps hidden what
// pre-training hid; the default restores it, since a small log can't teach every answer key.
func (t *trainer) finetuneInputs(from start) []string {
	if t.config.paper() {
		return from.inputs
	}
	return t.allInputs()
}

// startingWeights returns an encoder's weights for fine-tuning on some inputs. One that it has never read starts at zero.
func startingWeights(from start, inputs []string) (nn.Arrays, error) {
	arrays, err := from.arrays()
	if err != nil {
		return nil, err
	}
	arrays = maps.Clone(arrays)
	for _, feature := range inputs {
		if key := tablePrefix + feature; !slices.Contains(from.inputs, feature) {
			arrays[key] = weights.Array{Shape: arrays[key].Shape, Data: make([]float32, len(arrays[key].Data))}
		}
	}
	return arrays, nil
}

// scalingFor makes an output of 0 stand for the mean of the labels.
func scalingFor(labels []float64, yesNo bool) logs.Scaling {
	mean, deviation := stat.PopMeanStdDev(labels, nil)
	if yesNo {
		return logs.Scaling{Mean: logistic.SmoothedLogit(mean, len(labels)), Deviation: 1, Logistic: true}
	}
	return logs.Scaling{Mean: mean, Deviation: cmp.Or(deviation, 1)}
}

func (t *trainer) finetune(ctx context.Context, name string, l *outcomeData, f fold, from start) (out tuned, err error) {
	inputs := t.finetuneInputs(from)
	arrays, err := startingWeights(from, inputs)
	if err != nil {
		return out, err
	}
	out.Scaling = scalingFor(stats.Pick(l.labels, f.train), l.yesNo)

	params := train.NewParams(t.session.Device, seed.For(t.config.Seed, "finetune", f.name))
	defer params.Free()
	err = torch.Do(func() error {
		net := logs.NewNetwork(logs.NewEncoder(params.Root().Sub("encoder").From(arrays), from.spec, t.schema, inputs), params.Root().Sub("head"))
		if err := params.Err(); err != nil {
			return err
		}
		if from.weights != nil && !t.config.paper() {
			setRates(params, from)
		}
		job := t.finetuneJob(l, f, net, out.Scaling)
		job.Name, job.Params, job.Key = name, params, t.finetuneKey(l, f, from, job.Seed)
		mine := stats.Pick(f.validation, t.session.Rank.Share(len(f.validation), func(i int) int { return l.Length(f.validation[i]) + 1 }))
		job.Stopping.Error = func() (total float64, _ error) {
			for j, output := range t.apply(net.Framing, net.Forward, subset(l.Seqs, mine)) {
				total += miss(l.yesNo, l.labels[mine[j]], out.Score(output[0]))
			}
			return total / float64(len(f.validation)), nil
		}
		if out.weights, err = t.session.Run(ctx, job); err != nil {
			return err
		}
		out.predicted = make([]float64, len(l.questions))
		for q, output := range t.ask(l, net.Framing, net.Forward, l.allQuestions(slices.Concat(f.validation, f.test, l.cohort))) {
			if output != nil {
				out.predicted[q] = out.Score(output[0])
			}
		}
		return nil
	})
	return out, err
}

// finetuneKey identifies all that decides what a fold's network learns.
func (t *trainer) finetuneKey(l *outcomeData, f fold, from start, jobSeed uint64) string {
	settings := t.config.Finetune
	settings.Ship, settings.Cutoffs = "", nil
	key := schedule.Fingerprint(from.key, t.config.Preset, settings, jobSeed,
		subset(l.Seqs, f.train), stats.Pick(l.labels, f.train), subset(l.Seqs, f.validation), stats.Pick(l.labels, f.validation))
	if l.learnsEarly() || l.yesNo {
		key = schedule.Fingerprint(key, l.learnsEarly(), l.yesNo)
	}
	return schedule.Revised(key, finetuneRecipe)
}

// setRates lets what starts afresh on a pre-trained encoder catch up with the rest. The exercises'
// embeddings stay as they are: they have weights enough to learn a few students by heart.
func setRates(params train.Params, from start) {
	for _, p := range params.List {
		switch feature, isTable := strings.CutPrefix(p.Name, "encoder."+tablePrefix); {
		case !p.Loaded || isTable && !slices.Contains(from.inputs, feature):
			p.Rate *= 10
		case feature == pretrain.Exercise:
			p.Rate = 0
			torch.Of(p.Tensor).Track(false)
		}
	}
}

func (t *trainer) finetuneJob(l *outcomeData, f fold, net logs.Network, scale logs.Scaling) train.Job {
	c, paper, size := t.config.Finetune, t.config.paper(), l.finetuneSize(f, t.config)
	job := train.Job{
		Seed: seed.For(t.config.Seed, "finetune", f.name), Steps: size.steps, TokensPerGiB: logs.TokensPerGiB,
		Stopping: &train.Stopping{Every: size.every, Patience: c.Patience},
	}
	job.Heads = []train.Head{{Name: "score", Weight: 1}}
	if l.yesNo {
		job.Heads[0].Name = "yes-no"
	}
	order := schedule.NewOrder(len(f.train), size.batch, job.Seed)
	const warmup = 20
	job.Optimizer = train.Optimizer{Adam: paperAdam, Rate: func(step int) float64 { return c.LearningRate * min(1, float64(step)/warmup) }}
	if paper {
		job.Redraw = t.config.Model.Redraw
	} else {
		job.Optimizer.Clip, job.Optimizer.Decay, job.Optimizer.Average = 1, 0.05, 0.97
	}

	job.Prepare = func(_ context.Context, step, partSize int) (train.Work, error) {
		batch, rng := stats.Pick(f.train, order.Batch(step)), seed.Rand(job.Seed, "crop", step)
		spans := make([][2]int, len(batch))
		for i, example := range batch {
			start, end := l.Seqs.Span(example)
			if l.learnsEarly() && rng.IntN(3) == 0 {
				end = start + int(math.Ceil(rng.Float64()*float64(end-start)))
			}
			if !paper { // a history without some of its start is one more example of the same score
				start += int(rng.Float64() * float64(end-start) / 2)
			}
			spans[i] = [2]int{start, end}
		}
		mine := t.session.Rank.Share(len(batch), func(i int) int { return spans[i][1] - spans[i][0] + 1 })
		var seqs pretrain.Sequences
		for _, span := range stats.Pick(spans, mine) {
			seqs.Append(l.Seqs, span[0], span[1])
		}
		work, examples, n := train.Work{Tokens: seqs.Positions()}, stats.Pick(batch, mine), float64(len(batch))
		for _, chunk := range ml.Chunks(seqs.Len(), partSize, framedLength(seqs)) {
			run := between(seqs, chunk[0], chunk[1])
			labels := stats.Pick(l.labels, examples[:run.Len()])
			examples = examples[run.Len():]
			work.Parts = append(work.Parts, func(pass *nn.Pass) []train.Loss {
				outputs := torch.Of(net.Forward(pass, net.Framing.Frame(pass, run))).Reshape(-1)
				loss, accuracy := outcomeLoss(outputs, labels, scale, paper)
				return []train.Loss{{Value: loss.Scale(1 / n), Accuracy: accuracy}}
			})
		}
		return work, nil
	}
	return job
}

// outcomeLoss sums the paper's squared errors, or by default a smooth absolute error, which is what is reported.
// For a yes or no it sums the cross-entropy.
func outcomeLoss(outputs torch.Tensor, labels []float64, scale logs.Scaling, squared bool) (torch.Tensor, train.Accuracy) {
	targets := make([]float32, len(labels))
	for i, label := range labels {
		if !scale.Logistic {
			label = (label - scale.Mean) / scale.Deviation
		}
		targets[i] = float32(label)
	}
	truth := outputs.Device().Floats(targets)
	if scale.Logistic {
		logits := outputs.Shift(scale.Mean)
		return logits.BinaryCrossEntropy(truth).Sum(), train.BinaryAccuracy(logits, targets)
	}
	errors := outputs.Sub(truth).Square()
	if !squared {
		errors = errors.Shift(0.1).Sqrt()
	}
	return errors.Sum(), nil
}
