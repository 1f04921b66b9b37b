package native

import (
	"cmp"
	"context"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// Learner trains on the CPU. What it learns doesn't depend on the number of threads.
type Learner struct {
	store
	backend *backend
	weights []*tensor
	// losses are those of the step in progress.
	losses   []float32
	outcomes []ml.Outcome
	// watcher is set if the next backward pass is to send gradients to other processes.
	watcher *gradientSum
}

// NewLearner returns one with so many threads of its own. With zero it has the [TrainingThreads].
func NewLearner(kernels *kernel.Set, threads int) *Learner {
	budget := sharedThreads()
	if own := cmp.Or(threads, askedThreads()); own > 0 {
		budget = newThreads(own)
	}
	return &Learner{store: store{kernels: kernels, mappings: mappings{}}, backend: newBackend(kernels, budget)}
}

// Weight implements [ml.Store].
func (l *Learner) Weight(values []float32, shape []int, trained bool) ml.Tensor {
	weight := l.store.Weight(values, shape, trained)
	l.weights = append(l.weights, weight.(*tensor))
	l.Track(weight, trained)
	return weight
}

// Linear implements [ml.Store]. The precision of training is given to [Learner.Backward] instead.
func (*Learner) Linear(weight, bias ml.Tensor, _ ml.Precision) ml.Linear {
	return trainedLinear{weight: weight, bias: bias}
}

// trainedLinear is a layer whose weights change, so each product packs them afresh.
type trainedLinear struct{ weight, bias ml.Tensor }

func (l trainedLinear) Forward(x ml.Tensor) ml.Tensor     { return x.Linear(l.weight, l.bias) }
func (l trainedLinear) ForwardGELU(x ml.Tensor) ml.Tensor { return l.Forward(x).(*tensor).gelu() }

// LSTM implements [ml.Store].
func (*Learner) LSTM(w ml.LSTMWeights, _ ml.Precision) ml.LSTM { return trainedLSTM(w).forward }

// Do implements [ml.Runner].
func (l *Learner) Do(ctx context.Context, f func(ml.Backend)) error {
	return l.compute(ctx, func(b *backend) { f(b) })
}

func (l *Learner) compute(ctx context.Context, f func(*backend)) error {
	b := l.backend
	if err := b.take(ctx, nil); err != nil {
		return err
	}
	defer b.release()
	return b.call(func() { f(b) })
}

// must is compute for a method that returns no error.
func (l *Learner) must(f func(*backend)) {
	if err := l.compute(context.Background(), f); err != nil {
		panics.Fail("%w", err)
	}
}

// Workers implements [ml.Runner].
func (*Learner) Workers() int { return 1 }

// PartSize implements [ml.Runner]. It is the same on every machine, so that results repeat.
func (*Learner) PartSize(perGiB int) int { return perGiB }

// Assign implements [ml.Learner].
func (*Learner) Assign(weight ml.Tensor, values []float32) { weight.(*tensor).fill(values) }

// Swap implements [ml.Learner].
func (*Learner) Swap(a, b ml.Tensor) {
	x, y := a.(*tensor), b.(*tensor)
	x.matrix, y.matrix = y.matrix, x.matrix
}

// MoveToward implements [ml.Learner].
func (l *Learner) MoveToward(weights, targets []ml.Tensor, share float64) {
	l.must(func(b *backend) {
		for i, weight := range weights {
			b.mix(matrixOf(weight), matrixOf(weight), matrixOf(targets[i]), float32(1-share), float32(share))
		}
	})
}

// Track implements [ml.Learner].
func (l *Learner) Track(weight ml.Tensor, on bool) {
	w := weight.(*tensor)
	w.tracked = on
	if on && w.room == nil {
		w.room = &tensor{matrix: kernel.Over(l.Blank(len(w.matrix.Data)), w.matrix.Rows, w.matrix.Columns)}
	}
}

// Begin implements [ml.Learner].
func (l *Learner) Begin(losses int) {
	l.losses = make([]float32, losses)
	for _, w := range l.weights {
		w.gradient = nil
	}
}

// Backward implements [ml.Learner].
func (l *Learner) Backward(precision ml.Precision, f func(ml.Backend) ml.Tensor) error {
	watcher := l.watcher
	l.watcher = nil
	return l.compute(context.Background(), func(b *backend) {
		b.product = productIn(precision, b.kernels)
		b.tape = tape{recording: true, kept: map[int]bool{}}
		losses := f(b).(*tensor)
		for i, loss := range losses.Values() {
			l.losses[i] += loss
		}
		b.hand(losses, b.Full(1, 1, len(l.losses)).(*tensor))
		var taken func(*step)
		if watcher != nil && !b.recomputes {
			taken = watcher.follow(b.steps)
		}
		b.unwind(mark{}, taken)
	})
}

// HasGradient implements [ml.Learner].
func (*Learner) HasGradient(weight ml.Tensor) bool { return weight.(*tensor).gradient != nil }

// Gradient implements [ml.Learner].
func (*Learner) Gradient(weight ml.Tensor) []float32 { return weight.(*tensor).gradient.Values() }

// Outcomes implements [ml.Learner].
func (l *Learner) Outcomes() []ml.Outcome {
	outcomes := l.outcomes
	l.outcomes = nil
	return outcomes
}

// Close implements [ml.Learner].
func (l *Learner) Close() {
	for _, w := range l.weights {
		*w = tensor{} // so that a later use is an error, and no fault
	}
	l.backend.arena.mapped.freeAll()
	l.backend.arena.slabs = nil
	l.freeAll()
}
