// Package train holds the one training loop, and pre-training on top of it.
package train

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/seed"
)

// Job is one stretch of training: a stage of pre-training, or one model's fine-tuning.
type Job struct {
	// Name labels the job for people.
	Name string
	// Key is a [schedule.Fingerprint] of everything that decides the outcome. Checkpoints are found by it.
	Key    string
	Params Params
	Seed   uint64
	Steps  int
	// Prepare makes a step's work, in parts of at most so many positions. It runs ahead on other goroutines,
	// several at a time, so it makes no tensors, and it must depend on nothing but its arguments.
	Prepare func(ctx context.Context, step, partSize int) (Work, error)
	// TokensPerGiB is about how many positions have activations that take 1 GiB. Parts are sized from it.
	TokensPerGiB int
	Optimizer    Optimizer
	// Frozen is the number of steps at the start in which loaded weights stay as they are.
	Frozen int
	// Redraw is the number of steps between draws of the random features. Zero is never.
	Redraw int
	// Stopping, if set, ends the job with the weights that did best on validation data.
	Stopping *Stopping
	// Snapshots, if set, keeps the weights every so many steps, for [Session.Snapshot].
	Snapshots int
}

// Work is this rank's share of one step's loss, in parts whose gradients add up. Only one part is in memory at a time.
type Work struct {
	Parts  []func(*nn.Pass) torch.Tensor
	Tokens int
	// NoTargets is set if the whole step has nothing to predict, so that its loss of zero means nothing.
	NoTargets bool
}

// Stopping is early stopping.
type Stopping struct {
	// Error measures the model on this rank's share of the data, without gradients. The ranks' results
	// are added up, and lower is better.
	Error func() (float64, error)
	// It is measured Every so many steps and at the last. Patience measurements without a gain end the job.
	Every, Patience int
	// WatchOnly only logs the error. The job runs to its end and keeps its last weights, so nothing is fitted to the data.
	WatchOnly bool
}

// Run trains, or resumes, or finds the job finished. It leaves the final weights
// in job.Params and returns them. It must be called inside torch.Do.
func (s *Session) Run(ctx context.Context, job Job) (nn.Arrays, error) {
	t := &trainer{Job: job, session: s, adam: newAdam(job.Params, job.Optimizer)}
	defer t.free()
	if err := s.agree(job); err != nil {
		return nil, err
	}
	if err := t.resume(); err != nil {
		return nil, err
	}
	t.partSize = s.Device.PartSize(job.TokensPerGiB)
	t.prepareAhead(ctx)
	defer func() { t.ahead.stop() }()
	var load torch.LoadWatcher
	defer load.Stop()
	for !t.finished() {
		load.Look()
		if err := torch.Do(func() error { return t.step(ctx) }); err != nil {
			return nil, err
		}
		if err := t.record(); err != nil {
			return nil, err
		}
		if err := t.saveIfDue(); err != nil {
			return nil, err
		}
	}
	return t.finish()
}

// step takes one step of the optimizer. It doesn't wait for the device, so its loss is left there.
func (t *trainer) step(ctx context.Context) error {
	began := time.Now()
	t.adam.freezeLoaded(t.Step < t.Frozen)
	loss, err := t.gradients(ctx)
	if err != nil { // the weights are whole between steps, so nothing need be lost
		return errors.Join(t.atStep(t.Step+1, err), t.save())
	}
	t.Step++
	norm := t.adam.step(t.Step)
	t.unread = append(t.unread, torch.Cat(0, loss, norm).Keep())
	t.pace.steps += time.Since(began)
	return nil
}

// leastPart is the size of part below which halving is given up. A part always has at least one whole sequence.
const leastPart = 32

// gradients leaves the next step's gradients in the weights, summed over the ranks, and returns its loss.
// If memory runs out, it tries again with parts of half the size, and keeps to that size.
func (t *trainer) gradients(ctx context.Context) (loss torch.Tensor, err error) {
	sum := t.beginSum()
	defer sum.free()
	for {
		work, err := t.ahead.next()
		if err != nil {
			return loss, err
		}
		t.redrawIfDue()
		loss = t.Params.Device.Zeros(1)
		err = torch.Do(func() error {
			t.Params.WithBFloat16(t.session.precision == bfloat16Precision, func() { t.backward(work, sum, loss) })
			return nil
		})
		if err == nil {
			err = sum.finish(ctx, loss, work.Tokens)
			if err == nil && work.NoTargets {
				t.Idle++
			}
			return loss, err
		}
		if !errors.Is(err, ml.ErrOutOfMemory) || t.partSize <= leastPart {
			return loss, err
		}
		t.adam.dropGradients()
		t.partSize = max(leastPart, min(t.partSize, work.Tokens)/2)
		t.session.Log.Warn(fmt.Sprintf("%s: %s ran out of memory; going on with %d positions at a time", t.Name, t.Params.Device, t.partSize))
		t.ahead.stop()
		t.prepareAhead(ctx)
	}
}

// backward runs each part forward and back, and sets total to the sum of their losses.
func (t *trainer) backward(work Work, sum rankSum, total torch.Tensor) {
	rank := t.session.Rank
	for i, part := range work.Parts {
		torch.Scoped(func() torch.Tensor {
			backend := &torch.Backend{Device: t.Params.Device}
			loss := part(nn.NewPass(backend, true, seed.For(t.Seed, "pass", t.Step, i*(rank.Others+1)+rank.Index)))
			if i == len(work.Parts)-1 && !backend.Recomputes() {
				sum.watch(loss)
			}
			backend.Backward(loss)
			total.Assign(total.Add(loss.Detach()))
			return torch.Tensor{}
		})
	}
}

// redrawIfDue draws no features just before the end, since the weights need time to settle on new ones.
func (t *trainer) redrawIfDue() {
	if t.Redraw > 0 && t.Step > 0 && t.Step%t.Redraw == 0 && t.Steps-t.Step >= t.Redraw/4 {
		t.Params.redraw(seed.For(t.Seed, "redraw", t.Step))
	}
}

// prepareAhead starts preparing the remaining steps, in parts of the present size.
func (t *trainer) prepareAhead(ctx context.Context) {
	partSize, end := t.partSize, t.Steps
	if t.finished() {
		end = t.Step
	}
	t.ahead = prefetch(ctx, preparers(t.Params.Device), t.Step, end, func(ctx context.Context, step int) (Work, error) {
		return t.Prepare(ctx, step, partSize)
	})
}

func (t *trainer) atStep(step int, err error) error {
	return fmt.Errorf("%s, step %d: %w", t.Name, step, err)
}
