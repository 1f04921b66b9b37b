package train

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/edscore-go/edscore/internal/ml"
)

// alone is the sum over a process that has no others.
type alone struct{}

func (alone) Watch()                   {}
func (alone) Finish([]float64) float64 { return 0 }
func (alone) Close()                   {}

func (t *trainer) beginSum() ml.GradientSum {
	if t.session.group == nil {
		return alone{}
	}
	return t.Params.BeginSum(t.session.group, t.adam.trained())
}

// finishSum puts the sums in place of the gradients and the losses, and adds to each rank's count of tokens.
func (t *trainer) finishSum(ctx context.Context, sum ml.GradientSum, tokens int) error {
	tokensByRank := make([]float64, t.session.Rank.size())
	tokensByRank[t.session.Rank.Index] = float64(tokens)
	err := t.session.together(func(ml.Group) {
		began := time.Now()
		t.pace.sentEarly += sum.Finish(tokensByRank)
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
