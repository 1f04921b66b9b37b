package native

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// pair is one of two ranks in a process.
type pair struct {
	ml.Group
	send    chan<- []float64
	receive <-chan []float64
}

func (p pair) Sum(values []float64) {
	p.send <- slices.Clone(values)
	floats.Add(values, <-p.receive)
}

func (p pair) SumFloats(values []float32) {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	p.Sum(wide)
	for i, x := range wide {
		values[i] = float32(x)
	}
}

// Rank 0 reaches the first and the last of three weights, and rank 1 only the last. A second backward pass is as after
// running out of memory: what was sent counts once.
func TestGradientsAreSummedOverRanksAndSentEarly(t *testing.T) {
	there, back := make(chan []float64, 1), make(chan []float64, 1)
	var ranks sync.WaitGroup
	for rank, group := range []pair{{send: there, receive: back}, {send: back, receive: there}} {
		ranks.Go(func() {
			l := NewLearner(kernel.Best(), 1)
			defer l.Close()
			newWeight := func() ml.Tensor {
				return l.Weight(slices.Repeat([]float32{1.0 / leastBucket}, leastBucket), []int{leastBucket}, true)
			}
			first, unused, last := newWeight(), newWeight(), newWeight()
			sum := l.BeginSum(group, []ml.Tensor{first, unused, last})
			defer sum.Close()
			for range 1 + rank {
				l.Begin(1)
				sum.Watch()
				err := l.Backward(ml.FP32, func(b ml.Backend) ml.Tensor {
					x := b.Full(0, 1, leastBucket)
					if rank == 0 {
						x = x.Add(first).Scale(2)
					}
					return x.Add(last).Sum().Scale(3)
				})
				if err != nil {
					t.Error(err)
				}
			}
			counts := []float64{float64(1 + rank)}
			early := sum.Finish(counts)
			got := fmt.Sprint(l.losses, counts, l.Gradient(first)[9], l.HasGradient(unused), l.Gradient(last)[9])
			if want := "[12] [3] 6 false 6"; got != want || rank == 0 && early != 2.0/3 {
				t.Errorf("rank %d has %s, want %s. It sent %g early", rank, got, want, early)
			}
		})
	}
	ranks.Wait()
}

func TestStepsReuseTheirMemory(t *testing.T) {
	l := NewLearner(kernel.Best(), 1)
	defer l.Close()
	weight := l.Weight(make([]float32, 256*256), []int{256, 256}, true)
	step := func() (memory int) {
		l.Begin(1)
		err := l.Backward(ml.FP32, func(b ml.Backend) ml.Tensor {
			x := b.Full(1, 100, 256)
			for range 20 {
				x = x.Linear(weight, nil)
			}
			return x.Sum()
		})
		if err != nil {
			t.Fatal(err)
		}
		return l.backend.arena.size()
	}
	first := step()
	const activations = 21 * 100 * 256
	if step(); step() != first || first > 2*activations {
		t.Errorf("a step with %d values of activations took %d, and a later one %d", activations, first, step())
	}
}
