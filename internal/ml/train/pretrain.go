package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// Corpus is sequences that are read a window at a time, so that they need not fit in memory.
type Corpus interface {
	Len() int
	Length(i int) int
	// AppendTo adds positions start up to end of sequence i to dst, as one sequence with any times.
	AppendTo(dst *pretrain.Batch, i, start, end int)
	// Key is a [schedule.Fingerprint] of all of them.
	Key() string
}

// Pretraining is a stage with every default settled.
type Pretraining struct {
	// Stage has a Name, an Objective, a Batch, and Steps or Epochs.
	training.Stage
	Schema pretrain.Schema
	// Plan is from [schedule.Plan].
	Plan pretrain.Plan
	// Corpus holds whole histories or documents. A long one gives as many windows in
	// a pass as it would take to cover it, each from a random place.
	Corpus Corpus
	Seed   uint64
	// Identity is a [schedule.Fingerprint] of the model, its starting weights and the optimizer's settings.
	Identity string
	// Build makes the model. Its weights must go under root, and not under root.heads.
	Build func(root nn.Path) Model
	// Configure sets the job's Optimizer, and whichever of Frozen, Redraw and Snapshots apply. Steps is set.
	Configure func(*Job)
	// TokensPerGiB is that of the [Job].
	TokensPerGiB int
}

// Pretrained is the outcome of a stage.
type Pretrained struct {
	training.StageResult
	// Key identifies the weights, as the start of a later job's key and for [Session.Snapshot].
	Key string
	// Weights holds all that Build made, and the heads.
	Weights nn.Arrays
	// Forecasts names the heads that are to be kept, and Forecaster has them as one linear layer.
	Forecasts  []string
	Forecaster nn.Arrays
}

// Pretrain runs a stage, and measures its loss on held-out sequences before and after.
func (s *Session) Pretrain(ctx context.Context, p Pretraining) (Pretrained, error) {
	params := NewParams(s.Device, p.Seed)
	defer params.Close()
	inStage := func(err error) error { return fmt.Errorf("%s: %w", p.Name, err) }
	windows, held := p.split()
	if len(windows) == 0 {
		return Pretrained{}, inStage(errors.New("there is nothing to pre-train on"))
	}
	model := newTaskModel(params, p.Build(params.Root()), p.Plan)
	if err := params.Err(); err != nil {
		return Pretrained{}, inStage(err)
	}
	order := schedule.NewOrder(len(windows), p.Batch, p.Seed)
	if p.Steps == 0 {
		p.Steps = order.Steps(p.Epochs)
	}
	job, err := p.job(ctx, s, model, windows, order)
	if err != nil {
		return Pretrained{}, inStage(err)
	}
	job.Params = params
	p.Configure(&job)
	tasks, err := p.heldOutTasks(ctx, model, held, params.PartSize(p.TokensPerGiB))
	if err != nil {
		return Pretrained{}, inStage(err)
	}

	out := Pretrained{
		Key:         job.Key,
		StageResult: training.StageResult{Name: p.Name, Steps: job.Steps, Inputs: p.Plan.Inputs, HeldOut: len(held)},
	}
	out.Before, err = tasks.loss(context.WithoutCancel(ctx), s, params)
	if err != nil {
		return out, err
	}
	out.Weights, err = s.Run(ctx, job)
	if err != nil {
		return out, err
	}
	out.Forecasts, out.Forecaster = joinForecasts(p.Plan, out.Weights)
	out.After, err = tasks.loss(context.WithoutCancel(ctx), s, params)
	if err != nil {
		return out, err
	}
	if len(tasks) > 0 {
		s.Log.Info(fmt.Sprintf("%s: held-out loss %.4f before, %.4f after", p.Name, out.Before, out.After))
	} else if len(held) > 0 {
		s.Log.Warn(p.Name + ": the objective found nothing to predict in the held-out sequences, " +
			"so there is no loss to show that it learned")
	}
	return out, nil
}

// job returns the job that trains the model on the windows, in the given order.
func (p Pretraining) job(
	ctx context.Context, s *Session, model *taskModel, windows []int, order *schedule.Order,
) (Job, error) {
	taskAt := func(ctx context.Context, step int) (pretrain.Task, error) {
		var sequences []int
		for _, i := range order.Batch(step) {
			sequences = append(sequences, windows[i])
		}
		return p.task(ctx, sequences, step, seed.For(p.Seed, "batch", step))
	}
	first, err := taskAt(ctx, 0)
	if err != nil {
		return Job{}, err
	}
	key, err := p.key(ctx, s, first)
	if err != nil {
		return Job{}, err
	}
	return Job{
		Name:         p.Name,
		Key:          key,
		Seed:         p.Seed,
		Steps:        p.Steps,
		Heads:        model.heads,
		TokensPerGiB: p.TokensPerGiB,
		Prepare: func(ctx context.Context, step, partSize int) (Work, error) {
			task, err := taskAt(ctx, step)
			if err != nil {
				return Work{}, err
			}
			return model.work(ctx, task, s.Rank, partSize, seed.For(p.Seed, "samples", step)), nil
		},
	}, nil
}

// key identifies the stage. The first release counted the size of its parts among the settings, so a stage
// that has a checkpoint under that key keeps it.
func (p Pretraining) key(ctx context.Context, s *Session, first pretrain.Task) (string, error) {
	marks, err := lossMarks(ctx, p.Schema, p.Plan, first)
	if err != nil {
		return "", err
	}
	settings := []any{p.Identity, p.Name, p.Version, p.Seed, p.Steps, p.Batch, p.LearningRate}
	data := append([]any{p.Schema, p.Plan, p.Corpus.Key(), first}, marks...)
	earlier := schedule.Fingerprint(slices.Concat(settings, []any{p.TokensPerGiB}, data)...)
	found, err := s.holds(earlier)
	if err != nil {
		return "", err
	}
	if found {
		return earlier, nil
	}
	return schedule.Fingerprint(slices.Concat(settings, data)...), nil
}

// split holds out some of the sequences, and lists each of the others once for each of its windows.
func (p Pretraining) split() (windows, held []int) {
	n := p.Corpus.Len()
	for _, i := range seed.Rand(p.Seed, "held out").Perm(n) {
		length := p.Corpus.Length(i)
		if length > 0 && len(held) < schedule.HeldOut(n) {
			held = append(held, i)
			continue
		}
		for range (length + p.Schema.MaxLength - 1) / p.Schema.MaxLength {
			windows = append(windows, i)
		}
	}
	return windows, held
}

// task draws a window from each of the given sequences, and has the objective corrupt them.
func (p Pretraining) task(ctx context.Context, sequences []int, step int, batchSeed uint64) (pretrain.Task, error) {
	batch := pretrain.Batch{Step: step, Steps: p.Steps}
	rng := seed.Rand(batchSeed)
	for _, i := range sequences {
		start, end := 0, p.Corpus.Length(i)
		if spare := end - p.Schema.MaxLength; spare > 0 {
			start = rng.IntN(spare + 1)
			end = start + p.Schema.MaxLength
		}
		p.Corpus.AppendTo(&batch, i, start, end)
		batch.Seeds = append(batch.Seeds, rng.Uint64())
	}
	task, err := schedule.Guarded(func() (pretrain.Task, error) { return p.Objective.Prepare(ctx, p.Schema, batch) })
	if err != nil {
		return task, err
	}
	return task, task.Check(p.Schema, p.Plan)
}
