//go:build cgo

package dpa

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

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
	// validation and test hold its predictions for the fold's examples.
	validation, test []float64
}

// finetuneInputs names what the fine-tuned network reads. The paper keeps hidden what
// pre-training hid; the default restores it, since a small log can't teach every answer key.
func (t *trainer) finetuneInputs(from start) []string {
	if t.config.paper() {
		return from.inputs
	}
	return t.allInputs()
}

func (t *trainer) finetune(ctx context.Context, name string, f fold, from start) (out tuned, err error) {
	arrays, err := from.arrays()
	if err != nil {
		return out, err
	}
	inputs := t.finetuneInputs(from)
	arrays = maps.Clone(arrays)
	for _, feature := range inputs {
		if key := tablePrefix + feature; !slices.Contains(from.inputs, feature) {
			arrays[key] = weights.Array{Shape: arrays[key].Shape, Data: make([]float32, len(arrays[key].Data))}
		}
	}
	out.Mean, out.Deviation = stat.PopMeanStdDev(pick(t.labels, f.train), nil)
	out.Deviation = cmp.Or(out.Deviation, 1)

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
		predict := func(which []int) (scores []float64) {
			for _, output := range t.apply(net.Framing, net.Forward, subset(t.Seqs, which)) {
				scores = append(scores, out.Score(output[0]))
			}
			return scores
		}
		job := t.finetuneJob(f, net, out.Scaling)
		job.Name, job.Params = name, params
		settings := t.config.Finetune
		settings.Ship = "" // which changes nothing that the network learns
		job.Key = schedule.Fingerprint(from.key, t.config.Preset, settings, job.Seed,
			subset(t.Seqs, f.train), pick(t.labels, f.train), subset(t.Seqs, f.validation), pick(t.labels, f.validation))
		job.Key = schedule.Revised(job.Key, finetuneRecipe)
		mine := pick(f.validation, t.session.Rank.Share(len(f.validation), func(i int) int { return t.Length(f.validation[i]) + 1 }))
		job.Stopping.Error = func() (float64, error) {
			return floats.Distance(pick(t.labels, mine), predict(mine), 1) / float64(len(f.validation)), nil
		}
		if out.weights, err = t.session.Run(ctx, job); err != nil {
			return err
		}
		out.validation, out.test = predict(f.validation), predict(f.test)
		return nil
	})
	return out, err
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

func (t *trainer) finetuneJob(f fold, net logs.Network, scale logs.Scaling) train.Job {
	c, paper, size := t.config.Finetune, t.config.paper(), t.finetuneSize(f)
	job := train.Job{
		Seed: seed.For(t.config.Seed, "finetune", f.name), Steps: size.steps, TokensPerGiB: logs.TokensPerGiB,
		Stopping: &train.Stopping{Every: size.every, Patience: c.Patience},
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
		batch, rng := pick(f.train, order.Batch(step)), seed.Rand(job.Seed, "crop", step)
		spans := make([][2]int, len(batch))
		for i, example := range batch {
			start, end := t.Seqs.Span(example)
			if !paper { // a history without some of its start is one more example of the same score
				start += int(rng.Float64() * float64(end-start) / 2)
			}
			spans[i] = [2]int{start, end}
		}
		mine := t.session.Rank.Share(len(batch), func(i int) int { return spans[i][1] - spans[i][0] + 1 })
		var seqs pretrain.Sequences
		for _, span := range pick(spans, mine) {
			seqs.Append(t.Seqs, span[0], span[1])
		}
		work, examples, n := train.Work{Tokens: seqs.Positions()}, pick(batch, mine), float64(len(batch))
		for _, chunk := range ml.Chunks(seqs.Len(), partSize, framedLength(seqs)) {
			run := between(seqs, chunk[0], chunk[1])
			targets := make([]float32, run.Len())
			for i := range targets {
				targets[i] = float32((t.labels[examples[i]] - scale.Mean) / scale.Deviation)
			}
			examples = examples[run.Len():]
			work.Parts = append(work.Parts, func(pass *nn.Pass) torch.Tensor {
				return regressionLoss(net, pass, run, targets, paper).Scale(1 / n)
			})
		}
		return work, nil
	}
	return job
}

// regressionLoss sums the paper's squared errors, or by default a smooth absolute error, which is what is reported.
func regressionLoss(net logs.Network, pass *nn.Pass, seqs pretrain.Sequences, targets []float32, squared bool) torch.Tensor {
	scores := torch.Of(net.Forward(pass, net.Framing.Frame(pass, seqs)))
	miss := scores.Reshape(-1).Sub(scores.Device().Floats(targets)).Square()
	if !squared {
		miss = miss.Shift(0.1).Sqrt()
	}
	return miss.Sum()
}
