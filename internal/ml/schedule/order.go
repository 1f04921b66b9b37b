// Package schedule is the part of training that needs no tensors: checking a stage, ordering
// its batches and naming its checkpoints. So a run can be checked where it can't be trained.
package schedule

import (
	"math"
	"sync"

	"github.com/edscore-go/edscore/internal/seed"
)

// Order deals n examples into batches, shuffled afresh for each pass. The batches
// of a pass differ in size by at most one. It is safe for concurrent use.
type Order struct {
	n, perEpoch, epoch int
	seed               uint64
	shuffled           []int
	mutex              sync.Mutex
}

// NewOrder deals batches of at most size examples.
func NewOrder(n, size int, seed uint64) *Order {
	return &Order{n: n, perEpoch: max(1, (n+size-1)/size), seed: seed, epoch: -1}
}

// Steps returns the number of steps in so many passes, at least one.
func (o *Order) Steps(epochs float64) int { return max(1, int(math.Round(epochs*float64(o.perEpoch)))) }

// Batch returns a step's examples.
func (o *Order) Batch(step int) []int {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if epoch := step / o.perEpoch; epoch != o.epoch {
		o.epoch, o.shuffled = epoch, seed.Rand(o.seed, "order", epoch).Perm(o.n)
	}
	i := step % o.perEpoch
	return o.shuffled[i*o.n/o.perEpoch : (i+1)*o.n/o.perEpoch]
}
