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
	examples, stepsPerEpoch int
	seed                    uint64

	// mutex guards shuffled, which is the order of the examples in epoch.
	mutex    sync.Mutex
	epoch    int
	shuffled []int
}

// NewOrder deals batches of at most size examples.
func NewOrder(n, size int, seed uint64) *Order {
	return &Order{examples: n, stepsPerEpoch: max(1, (n+size-1)/size), seed: seed, epoch: -1}
}

// Steps returns the number of steps in so many passes, at least one.
func (o *Order) Steps(epochs float64) int {
	return max(1, int(math.Round(epochs*float64(o.stepsPerEpoch))))
}

// Batch returns a step's examples.
func (o *Order) Batch(step int) []int {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	epoch, batch := step/o.stepsPerEpoch, step%o.stepsPerEpoch
	if epoch != o.epoch {
		o.epoch = epoch
		o.shuffled = seed.Rand(o.seed, "order", epoch).Perm(o.examples)
	}
	start := batch * o.examples / o.stepsPerEpoch
	end := (batch + 1) * o.examples / o.stepsPerEpoch
	return o.shuffled[start:end]
}
