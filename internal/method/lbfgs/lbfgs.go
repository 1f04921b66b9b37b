// Package lbfgs minimises a smooth, convex loss with gonum's L-BFGS.
package lbfgs

import (
	"cmp"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/edscore-go/edscore/internal/panics"
)

// A Loss returns its value at x, and writes its gradient there.
type Loss func(x, gradient []float64) float64

// Settings says when the search ends.
type Settings struct {
	// MaxIterations limits the steps of the search.
	MaxIterations int
	// GradientThreshold, if set, ends the search once no element of the gradient is larger.
	GradientThreshold float64
	// MinGain, if set, ends the search once Patience iterations have lowered the loss by less than that share of it.
	MinGain  float64
	Patience int
	// Memory is the number of earlier steps from which the curvature is estimated. The default is 8.
	Memory int
	// Done, if it is closed, ends the search where it stands.
	Done <-chan struct{}
}

// Minimize returns the best point that it finds from a start. A panic in the loss is passed on to the caller.
func Minimize(loss Loss, start []float64, s Settings) []float64 {
	cached := &cachedLoss{loss: loss, gradient: make([]float64, len(start))}
	problem := optimize.Problem{Func: cached.valueAt, Grad: cached.gradientAt, Status: cached.status(s.Done)}
	settings := &optimize.Settings{MajorIterations: s.MaxIterations, GradientThreshold: s.GradientThreshold}
	if s.MinGain > 0 {
		settings.Converger = &optimize.FunctionConverge{Relative: s.MinGain, Iterations: s.Patience}
	}
	method := &optimize.LBFGS{Store: cmp.Or(s.Memory, 8)}

	// The optimiser talks with its own goroutines at every step. That is slow from a goroutine
	// which is locked to its thread, as training's is, so it gets a new one.
	var result *optimize.Result
	var search sync.WaitGroup
	search.Go(func() {
		// An error means that the line search could gain no more, and comes with the best point so far.
		result, _ = optimize.Minimize(problem, start, settings, method)
	})
	search.Wait()
	if cached.failure != nil {
		panics.Fail("%w", cached.failure)
	}
	if result == nil {
		return start
	}
	return result.X
}

// status tells the optimiser whether it may go on.
func (c *cachedLoss) status(done <-chan struct{}) func() (optimize.Status, error) {
	return func() (optimize.Status, error) {
		select {
		case <-done:
			return optimize.RuntimeLimit, nil
		default:
			return optimize.NotTerminated, c.failure
		}
	}
}

// cachedLoss remembers its latest point, since the optimiser asks for the value and the gradient one at a time.
type cachedLoss struct {
	loss        Loss
	x, gradient []float64
	value       float64
	// failure is a panic of the loss, which runs on one of the optimiser's goroutines.
	failure error
}

func (c *cachedLoss) valueAt(x []float64) float64 {
	if !floats.Equal(c.x, x) {
		c.x = append(c.x[:0], x...)
		err := panics.Catch(func() error {
			c.value = c.loss(x, c.gradient)
			return nil
		})
		c.failure = cmp.Or(c.failure, err)
	}
	return c.value
}

func (c *cachedLoss) gradientAt(gradient, x []float64) {
	c.valueAt(x)
	copy(gradient, c.gradient)
}
