package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/schedule"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/pretrain"
	"github.com/edscore-go/edscore/training"
)

// Corpus is sequences that are read a window at a time, so that they need not fit in memory.
type Corpus interface {
	Len() int
	Length(i int) int
	// AppendTo adds positions start up to end of sequence i to dst, as one sequence.
	AppendTo(dst *pretrain.Sequences, i, start, end int)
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
}

// Pretrain runs a stage, and measures its loss on held-out sequences before and after.
func (s *Session) Pretrain(ctx context.Context, p Pretraining) (out Pretrained, err error) {
	params := NewParams(s.Device, p.Seed)
	defer params.Free()
	err = torch.Do(func() error {
		job, heldOut, err := p.job(ctx, params, s)
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
		out = Pretrained{Key: job.Key, StageResult: training.StageResult{
			Name: p.Name, Steps: job.Steps, Inputs: p.Plan.Inputs, HeldOut: heldOut.sequences,
		}}
		if out.Before, err = heldOut.loss(s, p.Seed); err != nil {
			return err
		}
		if out.Weights, err = s.Run(ctx, job); err != nil {
			return err
		}
		if out.After, err = heldOut.loss(s, p.Seed); err != nil {
			return err
		}
		if len(heldOut.work) > 0 {
			s.Log.Info(fmt.Sprintf("%s: held-out loss %.4f before, %.4f after", p.Name, out.Before, out.After))
		} else if heldOut.sequences > 0 {
			s.Log.Warn(p.Name + ": the objective found nothing to predict in the held-out sequences, so there is no loss to show that it learned")
		}
		return nil
	})
	return out, err
}

// job builds the model in params, and returns the job that trains it.
func (p Pretraining) job(ctx context.Context, params Params, s *Session) (Job, heldOut, error) {
	windows, held := p.split()
	if len(windows) == 0 {
		return Job{}, heldOut{}, errors.New("there is nothing to pre-train on")
	}
	model := newTaskModel(params, p.Build(params.Root()), p.Plan)
	if err := params.Err(); err != nil {
		return Job{}, heldOut{}, err
	}
	order := schedule.NewOrder(len(windows), p.Batch, p.Seed)
	if p.Steps == 0 {
		p.Steps = order.Steps(p.Epochs)
	}
	prepare := func(ctx context.Context, step int) (pretrain.Task, error) {
		var picked []int
		for _, i := range order.Batch(step) {
			picked = append(picked, windows[i])
		}
		return p.task(ctx, picked, step, seed.For(p.Seed, "batch", step))
	}
	first, err := prepare(ctx, 0)
	if err != nil {
		return Job{}, heldOut{}, err
	}
	key, err := p.key(s, first)
	if err != nil {
		return Job{}, heldOut{}, err
	}
	job := Job{
		Name: p.Name, Key: key, Params: params, Seed: p.Seed, Steps: p.Steps, TokensPerGiB: p.TokensPerGiB,
		Prepare: func(ctx context.Context, step, partSize int) (Work, error) {
			task, err := prepare(ctx, step)
			if err != nil {
				return Work{}, err
			}
			return model.work(task, s.Rank, partSize, seed.For(p.Seed, "samples", step)), nil
		},
	}
	p.Configure(&job)

	h := heldOut{sequences: len(held)}
	for _, run := range ml.Chunks(len(held), p.Batch, func(int) int { return 1 }) {
		task, err := p.task(ctx, held[run[0]:run[1]], 0, seed.For(p.Seed, "held out", run[0]))
		if err != nil {
			return Job{}, heldOut{}, err
		}
		if work := model.work(task, Rank{}, p.TokensPerGiB, seed.For(p.Seed, "held-out samples", run[0])); !work.NoTargets {
			h.work = append(h.work, work)
		}
	}
	return job, h, nil
}

// key identifies the stage. The first release counted the size of its parts among the settings, so a stage
// that has a checkpoint under that key keeps it.
func (p Pretraining) key(s *Session, first pretrain.Task) (string, error) {
	settings := []any{p.Identity, p.Name, p.Version, p.Seed, p.Steps, p.Batch, p.LearningRate}
	data := []any{p.Schema, p.Plan, p.Corpus.Key(), first}
	earlier := schedule.Fingerprint(slices.Concat(settings, []any{p.TokensPerGiB}, data)...)
	if found, err := s.holds(earlier); found || err != nil {
		return earlier, err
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
func (p Pretraining) task(ctx context.Context, sequences []int, step int, from uint64) (task pretrain.Task, err error) {
	batch, rng := pretrain.Batch{Step: step, Steps: p.Steps}, seed.Rand(from)
	for _, i := range sequences {
		start, end := 0, p.Corpus.Length(i)
		if spare := end - p.Schema.MaxLength; spare > 0 {
			start = rng.IntN(spare + 1)
			end = start + p.Schema.MaxLength
		}
		p.Corpus.AppendTo(&batch.Sequences, i, start, end)
		batch.Seeds = append(batch.Seeds, rng.Uint64())
	}
	err = schedule.Guarded(func() (err error) {
		if task, err = p.Objective.Prepare(ctx, p.Schema, batch); err != nil {
			return err
		}
		return task.Check(p.Schema, p.Plan)
	})
	return task, err
}

// heldOut is a fixed set of tasks that are never trained on. Each has targets.
type heldOut struct {
	sequences int
	work      []Work
}

// loss is the mean over the tasks, weighted by their size. It is NaN if there are none. The ranks share the tasks.
func (h heldOut) loss(s *Session, from uint64) (float64, error) {
	sum, tokens := 0.0, 0
	for _, work := range h.work {
		tokens += work.Tokens
	}
	torch.WithGrad(false, func() {
		pass := nn.NewPass(&torch.Backend{Device: s.Device}, false, from)
		for _, i := range s.Rank.Share(len(h.work), func(i int) int { return h.work[i].Tokens }) {
			for _, part := range h.work[i].Parts {
				sum += float64(h.work[i].Tokens) * torch.Scoped(func() torch.Tensor { return part(pass) }).Item()
			}
		}
	})
	sum, err := s.total(sum)
	if tokens == 0 {
		return math.NaN(), err
	}
	return sum / float64(tokens), err
}
