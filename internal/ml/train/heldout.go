package train

import (
	"context"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/seed"
)

// heldOut is a fixed set of tasks that are never trained on. Each has targets.
type heldOut []Work

// heldOutTasks makes tasks of the given sequences, a batch at a time.
func (p Pretraining) heldOutTasks(
	ctx context.Context,
	model *taskModel,
	sequences []int,
	partSize int,
) (heldOut, error) {
	var tasks heldOut
	first := 0
	for batch := range slices.Chunk(sequences, p.Batch) {
		task, err := p.task(ctx, batch, 0, seed.For(p.Seed, "held out", first))
		if err != nil {
			return nil, err
		}
		work := model.work(
			context.WithoutCancel(ctx),
			task,
			Rank{},
			partSize,
			seed.For(p.Seed, "held-out samples", first),
		)
		if !work.NoTargets {
			tasks = append(tasks, work)
		}
		first += len(batch)
	}
	return tasks, nil
}

// loss is the mean over the tasks, weighted by their size. It is NaN if there are none. The ranks share the tasks.
func (h heldOut) loss(ctx context.Context, s *Session, runner ml.Runner) (float64, error) {
	tokens := 0
	for _, work := range h {
		tokens += work.Tokens
	}
	if tokens == 0 {
		return math.NaN(), nil
	}
	var sum float64
	err := runner.Do(ctx, func(b ml.Backend) {
		pass, total := nn.Predicting(b), b.Full(0, 1, 1)
		for _, i := range s.Rank.Share(len(h), func(i int) int { return h[i].Tokens }) {
			for _, r := range h[i].rehearsals {
				total = pass.Scoped(func() ml.Tensor {
					r.run(pass)
					return total
				})
			}
			for _, part := range h[i].Parts {
				total = pass.Scoped(func() ml.Tensor { return addLosses(total, part(pass), float64(h[i].Tokens)) })
			}
		}
		sum = float64(total.Values()[0])
	})
	if err != nil {
		return 0, err
	}
	sum, err = s.total(sum)
	return sum / float64(tokens), err
}

func addLosses(total ml.Tensor, losses []Loss, weight float64) ml.Tensor {
	for _, loss := range losses {
		total = total.Add(loss.Value.Scale(weight))
	}
	return total
}
