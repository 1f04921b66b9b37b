// Package train holds the one training loop, and pre-training on top of it.
package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/edscore-go/edscore/internal/nn"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/internal/torch"
)

// Job is one stretch of training: a stage of pre-training, or one model's fine-tuning.
type Job struct {
	// Name labels the job for people.
	Name string
	// Key is a [Fingerprint] of everything that decides the outcome. Checkpoints are found by it.
	Key    string
	Params *nn.Params
	Seed   uint64
	Steps  int
	// Prepare makes a step's work. It runs ahead on another goroutine, so it makes no
	// tensors, and it must depend on nothing but the step.
	Prepare   func(ctx context.Context, step int) (Work, error)
	Optimizer Optimizer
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
}

// Stopping is early stopping.
type Stopping struct {
	// Error measures the model, without gradients. Lower is better.
	Error func() (float64, error)
	// It is measured Every so many steps and at the last. Patience measurements without a gain end the job.
	Every, Patience int
}

// Run trains, or resumes, or finds the job finished. It leaves the final weights
// in job.Params and returns them. It must be called inside torch.Do.
func (s *Session) Run(ctx context.Context, job Job) (nn.Arrays, error) {
	t := &trainer{Job: job, session: s, adam: newAdam(job.Params, job.Optimizer)}
	defer t.adam.free()
	if err := s.agree(job); err != nil {
		return nil, err
	}
	if err := t.resume(); err != nil {
		return nil, err
	}
	next, stop := prefetch(ctx, job.Prepare, t.Step, job.Steps)
	defer stop()
	for !t.finished() {
		work, err := next()
		if err != nil { // the weights are whole between steps, so nothing need be lost
			return nil, errors.Join(fmt.Errorf("%s, step %d: %w", job.Name, t.Step+1, err), t.save())
		}
		before := t.Step
		if err := torch.Do(func() error { return t.step(work) }); err != nil {
			if errors.Is(err, errRankLost) && t.Step == before {
				err = errors.Join(ctx.Err(), err, t.save())
			}
			return nil, fmt.Errorf("%s, step %d: %w", job.Name, t.Step, err)
		}
		if err := t.saveIfDue(); err != nil {
			return nil, err
		}
	}
	return t.finish()
}

// step takes one step of the optimizer, and logs and validates if it is time to.
func (t *trainer) step(work Work) error {
	// The weights need time to settle on new features, so none are drawn just before the end.
	if t.Redraw > 0 && t.Step > 0 && t.Step%t.Redraw == 0 && t.Steps-t.Step >= t.Redraw/4 {
		t.Params.Redraw(seed.For(t.Seed, "redraw", t.Step))
	}
	t.adam.freezeLoaded(t.Step < t.Frozen)
	total, rank, began := t.Params.Device.Zeros(1), t.session.Rank, time.Now()
	torch.WithBFloat16(t.session.options.Precision == bfloat16, func() {
		for i, part := range work.Parts {
			total = torch.Scoped(func() torch.Tensor {
				pass := nn.NewPass(true, seed.For(t.Seed, "pass", t.Step, i*(rank.Others+1)+rank.Index))
				loss := part(pass)
				pass.Backward(loss)
				return total.Add(loss.Detach())
			})
		}
	})
	total, tokens, err := t.sum(total, work.Tokens)
	if err != nil {
		return err
	}
	t.Step++
	values := torch.Cat(0, total, t.adam.step(t.Step)).Values()
	loss, norm := float64(values[0]), float64(values[1])
	if math.IsNaN(loss+norm) || math.IsInf(loss+norm, 0) {
		return fmt.Errorf("training diverged (loss %g, gradient norm %g); use a lower learning_rate", loss, norm)
	}
	t.Tokens = append(t.Tokens, make([]int64, max(0, len(tokens)-len(t.Tokens)))...)
	for rank, n := range tokens {
		t.Tokens[rank] += int64(n)
	}
	t.pace.steps += time.Since(began)
	return t.record(loss)
}

// prefetch prepares the steps from first up to end, a few ahead of the calls to next.
func prefetch(ctx context.Context, prepare func(context.Context, int) (Work, error), first, end int) (next func() (Work, error), stop func()) {
	type prepared struct {
		work Work
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	queue := make(chan prepared, 4)
	go func() {
		defer close(queue)
		for step := first; step < end && ctx.Err() == nil; step++ {
			var p prepared
			p.err = guarded(func() (err error) { p.work, err = prepare(ctx, step); return err })
			if queue <- p; p.err != nil {
				return
			}
		}
	}()
	next = func() (Work, error) {
		p := <-queue
		if ctx.Err() != nil {
			return Work{}, ctx.Err()
		}
		return p.work, p.err
	}
	return next, func() {
		cancel()
		for range queue { // until the goroutine has ended
		}
	}
}

// guarded turns a panic, which may be in a user's objective, into an error.
func guarded(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	return f()
}
