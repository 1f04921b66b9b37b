package train

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/devices"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/seed"
)

// minPartSize is the size of part below which halving is given up. A part always has at least one whole sequence.
const minPartSize = 32

// Run trains, or resumes, or finds the job finished. It leaves the final weights
// in job.Params and returns them.
func (s *Session) Run(ctx context.Context, job Job) (nn.Arrays, error) {
	unlock, err := s.lock(ctx, job.Key)
	if err != nil {
		return nil, err
	}
	defer unlock()
	t := &trainer{Job: job, session: s, adam: newAdam(job.Params, job.Optimizer)}
	if err := s.agree(job); err != nil {
		return nil, err
	}
	if err := t.resume(); err != nil {
		return nil, err
	}
	t.partSize = job.Params.PartSize(job.TokensPerGiB)
	t.prepareAhead(ctx)
	defer func() { t.ahead.stop() }()
	for !t.finished() {
		if err := t.step(ctx); err != nil {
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
	if err := t.gradients(ctx); err != nil {
		if errors.Is(err, errRankLost) && t.session.Device != devices.CPU {
			return t.atStep(t.Step+1, err) // a copy from a GPU would queue behind the sum that is stuck
		}
		return errors.Join(t.atStep(t.Step+1, err), t.save()) // the weights are whole between steps
	}
	t.Step++
	t.adam.step(t.Step)
	t.pace.steps += time.Since(began)
	return nil
}

// gradients leaves the next step's gradients and losses in the learner, summed over the ranks.
// If memory runs out, it tries again with parts of half the size, and keeps to that size.
func (t *trainer) gradients(ctx context.Context) error {
	sum := t.beginSum()
	defer sum.Close()
	t.exchanged = nil
	for {
		work, err := t.ahead.next()
		if err != nil {
			return err
		}
		t.redrawIfDue()
		err = t.backward(work, sum)
		if errors.Is(err, ml.ErrOutOfMemory) && t.partSize > minPartSize {
			t.halveParts(ctx, work)
			continue
		}
		if err != nil {
			return err
		}
		if err := t.finishSum(ctx, sum, work.Tokens); err != nil {
			return err
		}
		if work.NoTargets {
			t.Idle++
		}
		return nil
	}
}

// backward runs each part forward and back.
func (t *trainer) backward(work Work, sum ml.GradientSum) error {
	precision, err := ml.ParsePrecision(t.session.precision)
	if err != nil {
		return err
	}
	t.tallies = make([]Tally, len(t.Heads))
	t.Params.Begin(len(t.Heads))
	if err := t.gatherOutputs(work, precision); err != nil {
		return err
	}
	for i, part := range work.Parts {
		if i == len(work.Parts)-1 {
			sum.Watch()
		}
		err := t.Params.Backward(precision, func(b ml.Backend) ml.Tensor {
			losses := part(t.pass(b, i))
			if t.logsAt(t.Step + 1) {
				t.countRight(losses)
			}
			return stackLosses(b, losses, len(t.Heads))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pass begins a pass over one of this step's parts. It has the same dropout every time.
func (t *trainer) pass(b ml.Backend, part int) *nn.Pass {
	rank := t.session.Rank
	return nn.NewPass(b, true, seed.For(t.Seed, "pass", t.Step, part*rank.size()+rank.Index))
}

// stackLosses returns a row with the loss of each of so many heads, which is zero for a head that has none.
func stackLosses(b ml.Backend, losses []Loss, heads int) ml.Tensor {
	values := slices.Repeat([]ml.Tensor{b.Full(0, 1, 1)}, heads)
	for _, loss := range losses {
		values[loss.Head] = loss.Value
	}
	return b.Cat(1, values...)
}

// halveParts starts the step afresh, after its work has run out of memory.
func (t *trainer) halveParts(ctx context.Context, failed Work) {
	t.partSize = max(minPartSize, min(t.partSize, failed.Tokens)/2)
	t.session.Log.Warn(fmt.Sprintf("%s: %s ran out of memory; going on with %d positions at a time",
		t.Name, t.session.Device, t.partSize))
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
	t.ahead = prefetch(ctx, preparers(t.session.Device), t.Step, end, prepare)
}

func (t *trainer) atStep(step int, err error) error {
	return fmt.Errorf("%s, step %d: %w", t.Name, step, err)
}
