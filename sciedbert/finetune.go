package sciedbert

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edscore-go/edscore/internal/answers"
	"github.com/edscore-go/edscore/internal/eval/stats"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/train"
	"github.com/edscore-go/edscore/internal/seed"
)

// sources says where the weights of a task's network come from.
func (t *trainer) sources(root nn.Path, from *checkpoint, task encoderTask) answers.Sources {
	sources := answers.SourcesUnder(root)
	sources.BERT = sources.BERT.From(from.Weights.Encoder)
	inherited := t.previous.headsFor(task)
	if inherited == nil && t.entails {
		sources.Pooler = sources.Pooler.From(from.Weights.Classifier.Pooler)
		sources.Heads = sources.Heads.From(from.matchHeads(task.items, task.model.Outputs[task.encoder]))
		return sources
	}
	if task.model.Pooling == PoolingCLS {
		sources.Pooler = sources.Pooler.From(from.Weights.Pooler)
	}
	switch {
	case inherited != nil:
		sources.Heads = sources.Heads.From(inherited)
	case t.preset().trainsWords:
		sources.WordRate = 1
	default:
		sources.Heads = sources.Heads.ScaleRate(freshRate)
		sources.Bias = logPriors(flatten(task.train))
	}
	return sources
}

// logPriors starts each head's biases at the logs of the frequencies of its levels.
func logPriors(examples []example) nn.Init {
	return func(_ *rand.Rand, bias []float32) {
		for _, e := range examples {
			for level, share := range e.target {
				bias[e.Item.Offset+level] += float32(share)
			}
		}
		for i, count := range bias {
			bias[i] = float32(math.Log(float64(count+1) / float64(len(examples))))
		}
	}
}

// finetune trains one encoder of a model, and returns its weights.
func (t *trainer) finetune(ctx context.Context, from *checkpoint, f fold, task encoderTask) (nn.Arrays, error) {
	params := train.NewParams(t.session.Device, t.Seed)
	defer params.Close()
	sources := t.sources(params.Root(), from, task)
	n := network{Network: task.model.NewNetwork(task.encoder, sources), runner: params}
	if err := params.Err(); err != nil {
		return nil, err
	}
	job := t.job(ctx, n, from, task)
	job.Name = f.label(task.name)
	job.Params = params
	job.Key = schedule.Fingerprint(finetuneRecipe, from.key, job.Name, t.Seed, t.Preset == PresetPaper,
		task.model.Pooling, job.Steps, t.Finetune.Batch, t.Finetune.LearningRate, t.Finetune.Patience,
		task.stopsEarly, identify(task.train), identify(task.watched))
	arrays, err := t.session.Run(ctx, job)
	if err != nil {
		return nil, err
	}
	// Weights that weren't trained are held once, however many encoders have them.
	for name, array := range from.Weights.Encoder {
		if slices.Equal(arrays["bert."+name].Data, array.Data) {
			arrays["bert."+name] = array
		}
	}
	return arrays, nil
}

func (t *trainer) job(ctx context.Context, n network, from *checkpoint, task encoderTask) train.Job {
	jobSeed := seed.For(t.Seed, task.name)
	order := schedule.NewOrder(len(task.train), t.Finetune.Batch, jobSeed)
	steps := t.steps(order)
	job := train.Job{
		Seed:         jobSeed,
		Steps:        steps,
		TokensPerGiB: from.tokensPerGiB(),
		Heads:        finetuneHeads,
		Optimizer:    optimizer(t.Finetune.LearningRate, 0, steps),
		Prepare: func(_ context.Context, step, partSize int) (train.Work, error) {
			return n.work(stats.Pick(task.train, order.Batch(step)), t.session.Rank, partSize), nil
		},
	}
	if len(task.watched) >= minValidation {
		job.Stopping = &train.Stopping{
			Every:     order.Steps(1),
			Patience:  t.Finetune.Patience,
			WatchOnly: !task.stopsEarly,
			// A step is saved only when it is whole, so its validation is not cut short.
			Error: func() (float64, error) {
				return n.validate(context.WithoutCancel(ctx), task.watched, t.session.Rank)
			},
		}
	}
	return job
}

// identify returns all that training reads of some examples, in a form that can be fingerprinted.
func identify(examples []example) (rows [][]any) {
	for _, e := range flatten(examples) {
		rows = append(rows, []any{e.IDs, e.Second, e.Item.Offset, e.target, e.values})
	}
	return rows
}
