package torch

import (
	"context"
	"runtime"

	"github.com/edscore-go/edscore/internal/ml"
)

// Learner implements [ml.Learner]. It keeps its goroutine on one thread until it is closed, since libtorch gives each
// thread that calls it scratch memory of its own.
type Learner struct {
	Weights
	// losses are those of the step in progress. unread has a vector for each step that has ended: its losses, and then
	// the gradients' norm.
	losses Tensor
	unread []Tensor
	// rounded is set while the copies in bfloat16 are those of the present weights.
	rounded bool
	// watcher is set if the next backward pass is to send gradients to other processes.
	watcher *gradientSum
}

// NewLearner returns one with no weights yet.
func (d Device) NewLearner() ml.Learner {
	runtime.LockOSThread()
	d.SelfCheck()
	return &Learner{Weights: Weights{Device: d}}
}

// Do implements [ml.Runner].
func (l *Learner) Do(ctx context.Context, f func(ml.Backend)) error { return l.Device.predict(ctx, f) }

// Workers implements [ml.Runner].
func (*Learner) Workers() int { return 1 }

// PartSize implements [ml.Runner].
func (l *Learner) PartSize(perGiB int) (size int) {
	must(func() { size = l.Device.PartSize(perGiB) })
	return size
}

// change runs f, which changes the weights.
func (l *Learner) change(f func()) {
	l.rounded = false
	must(f)
}

// Assign implements [ml.Learner].
func (l *Learner) Assign(weight ml.Tensor, values []float32) {
	l.change(func() { Of(weight).Assign(l.Device.Floats(values, Of(weight).Shape()...)) })
}

// Swap implements [ml.Learner].
func (l *Learner) Swap(a, b ml.Tensor) {
	l.change(func() {
		first := Of(a).Detach().Scale(1)
		Of(a).Assign(Of(b))
		Of(b).Assign(first)
	})
}

// MoveToward implements [ml.Learner].
func (l *Learner) MoveToward(weights, targets []ml.Tensor, share float64) {
	l.change(func() { MoveToward(allOf(weights), allOf(targets), share) })
}

// Track implements [ml.Learner].
func (*Learner) Track(weight ml.Tensor, on bool) { must(func() { Of(weight).Track(on) }) }

// Begin implements [ml.Learner].
func (l *Learner) Begin(losses int) {
	for _, weight := range l.kept {
		weight.DropGrad()
	}
	must(func() {
		before := l.losses
		l.losses = l.Device.Zeros(losses).Keep()
		before.Free()
	})
}

// Backward implements [ml.Learner].
func (l *Learner) Backward(precision ml.Precision, f func(ml.Backend) ml.Tensor) error {
	watcher := l.watcher
	l.watcher = nil
	return Do(func() error {
		WithBFloat16(precision == ml.BF16, func() {
			if reduced() && !l.rounded {
				l.Device.Round(l.linears)
				l.rounded = true
			}
			backend := &Backend{Device: l.Device}
			losses := Of(f(backend)).Reshape(-1)
			loss := losses.Sum()
			if watcher != nil && !backend.Recomputes() {
				watcher.follow(loss)
			}
			backend.Backward(loss)
			l.losses.Assign(l.losses.Add(losses.Detach()))
		})
		return nil
	})
}

// HasGradient implements [ml.Learner].
func (*Learner) HasGradient(weight ml.Tensor) (has bool) {
	must(func() { has = Of(weight).Grad().Defined() })
	return has
}

// Gradient implements [ml.Learner].
func (*Learner) Gradient(weight ml.Tensor) (values []float32) {
	must(func() { values = Of(weight).Grad().Values() })
	return values
}

// Step implements [ml.Learner].
func (l *Learner) Step(adam ml.Adam, updates []ml.Update) {
	l.change(func() {
		var norm Tensor
		if len(updates) > 0 {
			norm = adamStep(adam, updates).Reshape(1)
		} else {
			norm = l.Device.Zeros(1)
		}
		l.unread = append(l.unread, Cat(0, l.losses, norm).Keep())
	})
}

// Outcomes implements [ml.Learner].
func (l *Learner) Outcomes() (outcomes []ml.Outcome) {
	if len(l.unread) == 0 {
		return nil
	}
	defer l.freeUnread()
	must(func() {
		values := Cat(0, l.unread...).Values()
		for _, step := range l.unread {
			losses := step.Size(0) - 1
			outcomes = append(outcomes, ml.Outcome{Losses: values[:losses], Norm: values[losses]})
			values = values[losses+1:]
		}
	})
	return outcomes
}

func (l *Learner) freeUnread() {
	for _, step := range l.unread {
		step.Free()
	}
	l.unread = nil
}

// Close implements [ml.Learner].
func (l *Learner) Close() {
	l.freeUnread()
	l.losses.Free()
	l.Free()
	runtime.UnlockOSThread()
}
