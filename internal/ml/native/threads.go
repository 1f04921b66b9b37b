package native

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/edscore-go/edscore/internal/ml"
)

// threads is a budget of them. Each that computes holds a place.
type threads struct {
	places chan struct{}
	// waiting counts the calls that have yet to get a place, to which helpers give way.
	waiting atomic.Int32
}

func newThreads(count int) *threads { return &threads{places: make(chan struct{}, count)} }

func (t *threads) count() int { return cap(t.places) }

// take waits for a place. Callers get places in the order in which they came.
func (t *threads) take(ctx context.Context, closed <-chan struct{}) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if t.borrow() {
		return nil
	}
	t.waiting.Add(1)
	defer t.waiting.Add(-1)
	select {
	case t.places <- struct{}{}:
		return nil
	case <-closed:
		return ml.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// borrow takes a place if one is free.
func (t *threads) borrow() bool {
	select {
	case t.places <- struct{}{}:
		return true
	default:
		return false
	}
}

func (t *threads) release() { <-t.places }

// askedThreads returns OMP_NUM_THREADS, or zero. torchrun sets it for ranks that share a machine.
func askedThreads() int {
	count, _ := strconv.Atoi(os.Getenv("OMP_NUM_THREADS")) // anything else leaves the default
	return max(0, count)
}

// TrainingThreads returns the most that train one model.
func TrainingThreads() int { return cmp.Or(askedThreads(), runtime.GOMAXPROCS(0)) }

// sharedThreads are for all the models of a process that were not given a number of their own.
var sharedThreads = sync.OnceValue(func() *threads { return newThreads(runtime.GOMAXPROCS(0)) })
