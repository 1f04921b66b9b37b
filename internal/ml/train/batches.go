package train

import (
	"errors"
	"math"
	"sync"

	"github.com/edscore-go/edscore/internal/ml/torch"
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

// Chunks cuts n sequences into runs, as [start, end), that each have at most
// `tokens` positions or else a single sequence.
func Chunks(n, tokens int, length func(i int) int) [][2]int {
	var chunks [][2]int
	total := 0
	for i := range n {
		if total += length(i); i == 0 || total > tokens {
			chunks, total = append(chunks, [2]int{i, i}), length(i)
		}
		chunks[len(chunks)-1][1]++
	}
	return chunks
}

// InParts calls f on each of the [Chunks], in order. If memory runs out, it goes on with chunks of half the size.
func InParts(n, tokens int, length func(i int) int, f func(start, end int) error) error {
	for start := 0; start < n; {
		end, total := start+1, length(start)
		for end < n && total+length(end) <= tokens {
			total += length(end)
			end++
		}
		switch err := f(start, end); {
		case err == nil:
			start = end
		case errors.Is(err, torch.ErrOutOfMemory) && end > start+1:
			tokens = total / 2
		default:
			return err
		}
	}
	return nil
}
