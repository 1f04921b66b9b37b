package train

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/edscore-go/edscore/internal/ml/torch"
)

// rankSum adds up one step over the ranks. In a process alone, gradients is nil.
type rankSum struct {
	trainer   *trainer
	gradients *torch.GradientSum
}

func (t *trainer) beginSum() rankSum {
	sum := rankSum{trainer: t}
	if t.session.group != nil {
		sum.gradients = t.session.group.BeginSum(t.adam.trained())
	}
	return sum
}

// watch has the step's last backward pass send gradients as it makes them.
func (s rankSum) watch(loss torch.Tensor) {
	if s.gradients != nil {
		s.gradients.Watch(loss)
	}
}

// finish puts the sums in place of the gradients and the losses, and adds to each rank's count of tokens.
func (s rankSum) finish(ctx context.Context, losses torch.Tensor, tokens int) error {
	t := s.trainer
	tokensByRank := make([]float64, t.session.Rank.size())
	tokensByRank[t.session.Rank.Index] = float64(tokens)
	err := t.session.together(func(*torch.Group) {
		began := time.Now()
		t.pace.sentEarly += s.gradients.Finish(losses, tokensByRank)
		t.pace.summing += time.Since(began)
		t.pace.sums++
	})
	if err != nil {
		return errors.Join(ctx.Err(), err)
	}
	for rank, n := range tokensByRank {
		if rank == len(t.Tokens) {
			t.Tokens = append(t.Tokens, 0)
		}
		t.Tokens[rank] += int64(n)
	}
	return nil
}

func (s rankSum) free() {
	if s.gradients != nil {
		s.gradients.Free()
	}
}

// pace adds up where the time of the steps went.
type pace struct {
	steps, summing time.Duration
	sums           int
	// sentEarly adds up, over the sums, the share of the gradients that were sent during the backward pass.
	sentEarly float64
}

func (p pace) String() string {
	return fmt.Sprintf("summing gradients took %.1f%% of the steps' time, with the wait for slower ranks; "+
		"%.0f%% of them were sent during the backward pass",
		100*p.summing.Seconds()/p.steps.Seconds(), 100*p.sentEarly/float64(p.sums))
}
