package train

import (
	"context"
	"math"
	"slices"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
	"github.com/edscore-go/edscore/internal/seed"
)

// heldOut is a fixed set of tasks that are never trained on. Each has targets.
type heldOut []Work

// heldOutTasks makes tasks of the given sequences, a batch at a time.
func (p Pretraining) heldOutTasks(ctx context.Context, model *taskModel, sequences []int) (heldOut, error) {
	var tasks heldOut
	first := 0
	for batch := range slices.Chunk(sequences, p.Batch) {
		task, err := p.task(ctx, batch, 0, seed.For(p.Seed, "held out", first))
		if err != nil {
			return nil, err
		}
		work := model.work(task, Rank{}, p.TokensPerGiB, seed.For(p.Seed, "held-out samples", first))
		if !work.NoTargets {
			tasks = append(tasks, work)
		}
		first += len(batch)
	}
	return tasks, nil
}

// loss is the mean over the tasks, weighted by their size. It is NaN if there are none. The ranks share the tasks.
func (h heldOut) loss(s *Session, passSeed uint64) (float64, error) {
	tokens := 0
	for _, work := range h {
		tokens += work.Tokens
	}
	if tokens == 0 {
		return math.NaN(), nil
	}
	sum := 0.0
	torch.WithGrad(false, func() {
		pass := nn.NewPass(&torch.Backend{Device: s.Device}, false, passSeed)
		for _, i := range s.Rank.Share(len(h), func(i int) int { return h[i].Tokens }) {
			for _, part := range h[i].Parts {
				sum += float64(h[i].Tokens) * lossOf(part, pass, s.Device)
			}
		}
	})
	sum, err := s.total(sum)
	return sum / float64(tokens), err
}

// lossOf runs a part forward, and returns the sum of its heads' losses.
func lossOf(part Part, pass *nn.Pass, device torch.Device) float64 {
	total := torch.Scoped(func() torch.Tensor {
		total := device.Zeros(1)
		for _, loss := range part(pass) {
			total = total.Add(loss.Value)
		}
		return total
	})
	return total.Item()
}
