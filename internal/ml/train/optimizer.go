package train

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml/nn"
	"github.com/edscore-go/edscore/internal/ml/torch"
)

// Optimizer is AdamW with a schedule.
type Optimizer struct {
	torch.Adam
	// Rate gives the learning rate at a step, counted from 1.
	Rate func(step int) float64
	// Decay is the weight decay of matrices. Biases and norms have none.
	Decay float64
	// Average, if set, is the decay of a moving average of the weights. The average
	// is then what is validated and what the job ends with.
	Average float64
}

// Noam rises to its peak over the warm-up steps, then falls as one over the root of the step.
func Noam(peak float64, warmup int) func(int) float64 {
	return func(step int) float64 {
		x := float64(step) / float64(max(1, warmup))
		return peak * min(x, 1/math.Sqrt(x))
	}
}

// LinearWarmup rises to its peak over the warm-up steps, then falls in a line towards zero at the end.
func LinearWarmup(peak float64, warmup, steps int) func(int) float64 {
	return func(step int) float64 {
		rising := float64(step) / float64(max(1, warmup))
		falling := float64(steps+1-step) / float64(max(1, steps+1-warmup))
		return peak * min(rising, falling)
	}
}

// adam holds an optimizer's state for each trained weight.
type adam struct {
	Optimizer
	params Params
	slots  []*slot
	frozen bool
}

// slot is the optimizer's state for one weight.
type slot struct {
	*nn.Param
	weight torch.Tensor
	// first and second are Adam's moments.
	first, second torch.Tensor
	// average is the weight's moving average, if the optimizer keeps one.
	average torch.Tensor
	// steps counts the weight's updates.
	steps int64
}

func newAdam(params Params, o Optimizer) *adam {
	a := &adam{Optimizer: o, params: params}
	torch.Scoped(func() torch.Tensor {
		for _, p := range params.List {
			if p.Rate == 0 {
				continue
			}
			s := &slot{
				Param:  p,
				weight: torch.Of(p.Tensor),
				first:  params.Device.Zeros(p.Shape...).Keep(),
				second: params.Device.Zeros(p.Shape...).Keep(),
			}
			if o.Average > 0 {
				s.average = s.weight.Detach().Scale(1).Keep()
			}
			a.slots = append(a.slots, s)
		}
		return torch.Tensor{}
	})
	return a
}

func (a *adam) free() {
	for _, s := range a.slots {
		s.first.Free()
		s.second.Free()
		s.average.Free()
	}
}

// freezeLoaded turns off, or back on, the gradients of the weights that were loaded.
func (a *adam) freezeLoaded(frozen bool) {
	if frozen == a.frozen {
		return
	}
	a.frozen = frozen
	for _, s := range a.slots {
		s.weight.Track(a.trains(s))
	}
}

func (a *adam) trains(s *slot) bool { return !a.frozen || !s.Loaded }

// trained lists the weights that are not frozen.
func (a *adam) trained() (weights []torch.Tensor) {
	for _, s := range a.slots {
		if a.trains(s) {
			weights = append(weights, s.weight)
		}
	}
	return weights
}

func (a *adam) dropGradients() {
	for _, s := range a.slots {
		s.weight.DropGrad()
	}
}

// step updates the weights that have a gradient, and returns the gradients' norm as a vector of one.
func (a *adam) step(step int) torch.Tensor {
	var updates []torch.Update
	for _, s := range a.slots {
		if !s.weight.Grad().Defined() {
			continue
		}
		s.steps++
		u := torch.Update{
			Weight: s.weight,
			First:  s.first,
			Second: s.second,
			Rate:   a.Rate(step) * s.Rate,
			Step:   s.steps,
		}
		if len(s.Shape) > 1 {
			u.Decay = a.Decay
		}
		updates = append(updates, u)
	}
	if len(updates) == 0 {
		return a.params.Device.Zeros(1)
	}
	norm := a.Step(updates)
	if a.Average > 0 {
		var averages, weights []torch.Tensor
		for _, s := range a.slots {
			averages = append(averages, s.average)
			weights = append(weights, s.weight)
		}
		// Early on, the average is of the few steps that there are.
		torch.MoveToward(averages, weights, max(1-a.Average, 2/float64(step+1)))
	}
	return norm.Reshape(1)
}

// averaged runs f with the moving average, if there is one, in place of the weights.
func (a *adam) averaged(f func()) {
	swap := func() {
		for _, s := range a.slots {
			torch.Scoped(func() torch.Tensor {
				current := s.weight.Detach().Scale(1)
				s.weight.Assign(s.average)
				s.average.Assign(current)
				return torch.Tensor{}
			})
		}
	}
	if a.Average > 0 {
		swap()
		defer swap()
	}
	f()
}

// tensors names the state as a checkpoint stores it.
func (a *adam) tensors() map[string]torch.Tensor {
	named := map[string]torch.Tensor{}
	for _, s := range a.slots {
		named["first."+s.Name] = s.first
		named["second."+s.Name] = s.second
		if a.Average > 0 {
			named["average."+s.Name] = s.average
		}
	}
	return named
}
