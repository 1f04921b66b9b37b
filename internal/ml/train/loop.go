package train

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/seed"
	"github.com/edscore-go/edscore/training"
)

// minPartSize is the size of part below which halving is given up. A part always has at least one whole sequence.
const minPartSize = 32

// Run trains, or resumes, or finds the job finished. It leaves the final weights
// in job.Params and returns them. It must be called inside torch.Do.
func (s *Session) Run(ctx context.Context, job Job) (nn.Arrays, error) {
	unlock, err := s.lock(ctx, job.Key)
	if err != nil {
		return nil, err
	}
	defer unlock()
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

// step takes one step of the optimizer. It doesn't wait for the device, so its losses are left there.
func (t *trainer) step(ctx context.Context) error {
	began := time.Now()
	t.adam.freezeLoaded(t.Step < t.Frozen)
	losses, err := t.gradients(ctx)
	if err != nil { // the weights are whole between steps, so nothing need be lost
		return errors.Join(t.atStep(t.Step+1, err), t.save())
	}
	t.Step++
	norm := t.adam.step(t.Step)
	t.unread = append(t.unread, torch.Cat(0, losses, norm).Keep())
	t.pace.steps += time.Since(began)
	return nil
}

// gradients leaves the next step's gradients in the weights, summed over the ranks, and returns each head's loss.
// If memory runs out, it tries again with parts of half the size, and keeps to that size.
func (t *trainer) gradients(ctx context.Context) (torch.Tensor, error) {
	sum := t.beginSum()
	defer sum.free()
	for {
		work, err := t.ahead.next()
		if err != nil {
			return torch.Tensor{}, err
		}
		t.redrawIfDue()
		losses := t.Params.Device.Zeros(len(t.Heads))
		err = torch.Do(func() error {
			inBF16 := t.session.precision == training.PrecisionBF16
			t.Params.WithBFloat16(inBF16, func() { t.backward(work, sum, losses) })
			return nil
		})
		if errors.Is(err, ml.ErrOutOfMemory) && t.partSize > minPartSize {
			t.halveParts(ctx, work)
			continue
		}
		if err != nil {
			return torch.Tensor{}, err
		}
		if err := sum.finish(ctx, losses, work.Tokens); err != nil {
			return torch.Tensor{}, err
		}
		if work.NoTargets {
			t.Idle++
		}
		return losses, nil
	}
}

// backward runs each part forward and back, and adds each head's loss to totals.
func (t *trainer) backward(work Work, sum rankSum, totals torch.Tensor) {
	rank := t.session.Rank
	logged := t.logsAt(t.Step + 1)
	t.tallies = make([]Tally, len(t.Heads))
	for i, part := range work.Parts {
		torch.Scoped(func() torch.Tensor {
			backend := &torch.Backend{Device: t.Params.Device}
			dropoutSeed := seed.For(t.Seed, "pass", t.Step, i*rank.size()+rank.Index)
			losses := part(nn.NewPass(backend, true, dropoutSeed))
			byHead := stackLosses(t.Params.Device, losses, len(t.Heads))
			loss := byHead.Sum()
			if i == len(work.Parts)-1 && !backend.Recomputes() {
				sum.watch(loss)
			}
			backend.Backward(loss)
			totals.Assign(totals.Add(byHead.Detach()))
			if logged {
				t.countRight(losses)
			}
			return torch.Tensor{}
		})
	}
}

// stackLosses returns a vector with the loss of each of so many heads, which is zero for a head that has none.
func stackLosses(device torch.Device, losses []Loss, heads int) torch.Tensor {
	values := slices.Repeat([]torch.Tensor{device.Zeros(1)}, heads)
	for _, loss := range losses {
		values[loss.Head] = loss.Value.Reshape(1)
	}
	return torch.Cat(0, values...)
}

// halveParts starts the step afresh, after its work has run out of memory.
func (t *trainer) halveParts(ctx context.Context, failed Work) {
	t.adam.dropGradients()
	t.partSize = max(minPartSize, min(t.partSize, failed.Tokens)/2)
	t.session.Log.Warn(fmt.Sprintf("%s: %s ran out of memory; going on with %d positions at a time",
		t.Name, t.Params.Device, t.partSize))
	t.ahead.stop()
	t.prepareAhead(ctx)
}

// redrawIfDue draws no features just before the end, since the weights need time to settle on new ones.
func (t *trainer) redrawIfDue() {
	due := t.Redraw > 0 && t.Step > 0 && t.Step%t.Redraw == 0
	if due && t.Steps-t.Step >= t.Redraw/4 {
		t.Params.redraw(seed.For(t.Seed, "redraw", t.Step))
	}
}

// prepareAhead starts preparing the remaining steps, in parts of the present size.
func (t *trainer) prepareAhead(ctx context.Context) {
	end := t.Steps
	if t.finished() {
		end = t.Step
	}
	partSize := t.partSize
	prepare := func(ctx context.Context, step int) (Work, error) { return t.Prepare(ctx, step, partSize) }
	t.ahead = prefetch(ctx, preparers(t.Params.Device), t.Step, end, prepare)
}

func (t *trainer) atStep(step int, err error) error {
	return fmt.Errorf("%s, step %d: %w", t.Name, step, err)
}
