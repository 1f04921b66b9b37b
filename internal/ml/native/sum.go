package native

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/panics"
)

// There are about so many buckets of gradients, but none so small that latency would dominate.
const (
	buckets     = 16
	leastBucket = 1 << 18
)

// gradientSum implements [ml.GradientSum]. Every rank sends every bucket, in the same order, whichever weights it
// reached. A goroutine sends them while the backward pass goes on.
type gradientSum struct {
	learner *Learner
	group   ml.Group
	memory  mappings
	buckets []*bucket
	queue   chan []float32
	sender  errgroup.Group
	// sent counts the buckets that are in the queue or beyond it.
	sent int
	// These count values. early is those that were sent before the last gradient was made.
	values, sentValues, early int
}

type bucket struct {
	weights []*tensor
	size    int
	// awaited is the number of weights whose gradients the backward pass has yet to finish.
	awaited int
	// flat has each weight's gradient, and then a 1 if there was one.
	flat []float32
}

// BeginSum implements [ml.Learner].
func (l *Learner) BeginSum(g ml.Group, weights []ml.Tensor) ml.GradientSum {
	s := &gradientSum{learner: l, group: g, memory: mappings{}}
	for _, w := range weights {
		s.values += len(matrixOf(w).Data)
	}
	// The backward pass reaches the weights in about the reverse of their order.
	var last *bucket
	for _, w := range slices.Backward(weights) {
		if last == nil || last.size >= max(s.values/buckets, leastBucket) {
			last = &bucket{}
			s.buckets = append(s.buckets, last)
		}
		last.weights = append(last.weights, w.(*tensor))
		last.size += len(matrixOf(w).Data)
	}
	queue := make(chan []float32, len(s.buckets))
	s.queue = queue
	s.sender.Go(panics.Caught(func() error {
		for flat := range queue {
			g.SumFloats(flat)
		}
		return nil
	}))
	return s
}

func (s *gradientSum) Watch() { s.learner.watcher = s }

// follow returns what to call after each of the steps is taken back. The first that uses a weight ends its gradient.
func (s *gradientSum) follow(steps []*step) func(*step) {
	bucketOf := map[*tensor]*bucket{}
	for _, b := range s.buckets {
		b.awaited = 0
		for _, w := range b.weights {
			bucketOf[w] = b
		}
	}
	ends := map[*step][]*bucket{}
	for _, step := range steps {
		for _, input := range step.inputs {
			for input != nil && input.whole != nil {
				input = input.whole
			}
			if b, awaited := bucketOf[input]; awaited {
				delete(bucketOf, input)
				ends[step] = append(ends[step], b)
				b.awaited++
			}
		}
	}
	return func(taken *step) {
		for _, b := range ends[taken] {
			s.early = s.sentValues
			b.awaited--
			for s.sent < len(s.buckets) && s.buckets[s.sent].awaited == 0 {
				s.sendNext()
			}
		}
	}
}

// each calls f with each weight's part of the flat values, and its count of gradients.
func (b *bucket) each(f func(w *tensor, values []float32, count *float32)) {
	start := 0
	for i, w := range b.weights {
		f(w, b.flat[start:][:len(w.matrix.Data)], &b.flat[b.size+i])
		start += len(w.matrix.Data)
	}
}

func (s *gradientSum) sendNext() {
	b := s.buckets[s.sent]
	b.flat = allocate[float32](s.memory, b.size+len(b.weights))
	b.each(func(w *tensor, values []float32, count *float32) {
		if w.gradient != nil {
			copy(values, w.gradient.matrix.Data)
			*count = 1
		}
	})
	s.queue <- b.flat
	s.sent++
	s.sentValues += b.size
}

func (s *gradientSum) Finish(counts []float64) (early float64) {
	for s.sent < len(s.buckets) {
		s.sendNext()
	}
	if err := s.wait(); err != nil {
		panics.Fail("%w", err)
	}
	for _, b := range s.buckets {
		b.each(func(w *tensor, values []float32, count *float32) {
			w.gradient = nil
			if *count > 0 {
				w.gradient = w.room
				copy(w.gradient.matrix.Data, values)
			}
		})
	}
	s.group.SumFloats(s.learner.losses)
	s.group.Sum(counts)
	return float64(s.early) / float64(max(1, s.values))
}

// wait returns once all that was sent has been summed.
func (s *gradientSum) wait() error {
	if s.queue != nil {
		close(s.queue)
		s.queue = nil
	}
	return s.sender.Wait()
}

func (s *gradientSum) Close() {
	_ = s.wait() // Finish has reported it, or the step has failed already
	s.memory.freeAll()
}
