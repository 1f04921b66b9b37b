package ml

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/edscore-go/edscore/internal/panics"
)

// ErrClosed is the error of a call on a device, or its model, after Close.
var ErrClosed = errors.New("the model is closed")

// Runner runs networks without gradients.
type Runner interface {
	// Do waits for a free worker, and then calls f there. The tensors that f makes last until it returns.
	Do(ctx context.Context, f func(Backend)) error
	// Workers is the number of calls of Do that can run at once. With one, the caller's goroutine makes them all.
	Workers() int
	// PartSize is the most positions to put through a network at once, given the number whose activations
	// take about 1 GiB while it trains.
	PartSize(perGiB int) int
}

// Device holds a model's weights and predicts with them. Once the model is built it is safe for concurrent use.
type Device interface {
	Store
	Runner
	// Precision is the one that the device was opened for.
	Precision() Precision
	Runtime() Runtime
	// Close waits for the calls in progress, and frees the weights. It may be called more than once.
	Close()
}

// Options says how a device is to predict. Zero means the default.
type Options struct {
	Precision Precision
	// Workers is the most batches at once, and Threads the most threads for all of them.
	Workers, Threads int
}

// Runtime says where and how a model runs.
type Runtime struct {
	// Device is "cpu" or "cuda:N".
	Device string `json:"device"`
	// Precision is "fp32", "bf16" or "int8".
	Precision string `json:"precision"`
	// Kernels is "avx512-vnni", "avx512", "avx2", "neon-dotprod", "neon", "plain" or "libtorch".
	Kernels string `json:"kernels"`
	// Threads is the most that compute at once.
	Threads int `json:"threads"`
}

// Chunks cuts n sequences into runs, as [start, end), that each have at most
// `tokens` positions or else a single sequence.
func Chunks(n, tokens int, length func(i int) int) [][2]int {
	var chunks [][2]int
	total := 0
	for i := range n {
		total += length(i)
		if i == 0 || total > tokens {
			chunks = append(chunks, [2]int{i, i})
			total = length(i)
		}
		chunks[len(chunks)-1][1]++
	}
	return chunks
}

// InParts has the runner's workers call f on each of the [Chunks] of n sequences.
// A chunk that runs out of memory is done again in halves.
func InParts(
	ctx context.Context, r Runner, n, tokens int, length func(i int) int, f func(b Backend, start, end int),
) error {
	var run func(start, end int) error
	run = func(start, end int) error {
		err := r.Do(ctx, func(b Backend) { f(b, start, end) })
		if !errors.Is(err, ErrOutOfMemory) || end == start+1 {
			return err
		}
		middle := (start + end) / 2
		if err := run(start, middle); err != nil {
			return err
		}
		return run(middle, end)
	}
	chunks := Chunks(n, tokens, length)
	return Share(len(chunks), r.Workers(), func(i int) error { return run(chunks[i][0], chunks[i][1]) })
}

// Share calls f on each number from 0 up to n, on up to so many goroutines, of which the caller's is
// one. Each takes the next number when it comes free. They stop at the first error.
func Share(n, goroutines int, f func(i int) error) error {
	var next atomic.Int64
	work := func() error {
		for {
			i := int(next.Add(1)) - 1
			if i >= n {
				return nil
			}
			if err := panics.Catch(func() error { return f(i) }); err != nil {
				next.Store(int64(n))
				return err
			}
		}
	}
	var others errgroup.Group
	for range min(n, goroutines) - 1 {
		others.Go(work)
	}
	err := work()
	return cmp.Or(err, others.Wait())
}

// ErrOutOfMemory is wrapped by the error of an operation that could not get memory.
var ErrOutOfMemory = errors.New("out of memory")
