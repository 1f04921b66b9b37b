package train

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/nn"
)

// Optimizer is AdamW with a schedule.
type Optimizer struct {
	ml.Adam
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
	// first and second are Adam's moments.
	first, second ml.Tensor
	// average is the weight's moving average, if the optimizer keeps one.
	average ml.Tensor
	// steps counts the weight's updates.
	steps int64
}

func newAdam(params Params, o Optimizer) *adam {
	a := &adam{Optimizer: o, params: params}
	for _, p := range params.List {
		if p.Rate == 0 {
			continue
		}
		zeros := func() ml.Tensor { return params.Weight(params.Blank(nn.Count(p.Shape)), p.Shape, false) }
		s := &slot{Param: p, first: zeros(), second: zeros()}
		if o.Average > 0 {
			s.average = params.Weight(p.Tensor.Values(), p.Shape, false)
		}
		a.slots = append(a.slots, s)
	}
	return a
}

// freezeLoaded turns off, or back on, the gradients of the weights that were loaded.
func (a *adam) freezeLoaded(frozen bool) {
	if frozen == a.frozen {
		return
	}
	a.frozen = frozen
	for _, s := range a.slots {
		a.params.Track(s.Tensor, a.trains(s))
	}
}

func (a *adam) trains(s *slot) bool { return !a.frozen || !s.Loaded }

// trained lists the weights that are not frozen.
func (a *adam) trained() (weights []ml.Tensor) {
	for _, s := range a.slots {
		if a.trains(s) {
			weights = append(weights, s.Tensor)
		}
	}
	return weights
}

// step updates the weights that have a gradient.
func (a *adam) step(step int) {
	var updates []ml.Update
	for _, s := range a.slots {
		if !a.params.HasGradient(s.Tensor) {
			continue
		}
		s.steps++
		u := ml.Update{Weight: s.Tensor, First: s.first, Second: s.second, Rate: a.Rate(step) * s.Rate, Step: s.steps}
		if len(s.Shape) > 1 {
			u.Decay = a.Decay
		}
		updates = append(updates, u)
	}
	a.params.Step(a.Adam, updates)
	if len(updates) > 0 && a.Average > 0 {
		var averages, weights []ml.Tensor
		for _, s := range a.slots {
			averages = append(averages, s.average)
			weights = append(weights, s.Tensor)
		}
		// Early on, the average is of the few steps that there are.
		a.params.MoveToward(averages, weights, max(1-a.Average, 2/float64(step+1)))
	}
}

// averaged runs f with the moving average, if there is one, in place of the weights.
func (a *adam) averaged(f func()) {
	swap := func() {
		for _, s := range a.slots {
			a.params.Swap(s.Tensor, s.average)
		}
	}
	if a.Average > 0 {
		swap()
		defer swap()
	}
	f()
}

// state names the optimizer's tensors as a checkpoint stores them.
func (a *adam) state() (named []*nn.Param) {
	for _, s := range a.slots {
		tensors := map[string]ml.Tensor{"first.": s.first, "second.": s.second, "average.": s.average}
		for prefix, tensor := range tensors {
			if tensor != nil {
				named = append(named, &nn.Param{Tensor: tensor, Name: prefix + s.Name, Shape: s.Shape})
			}
		}
	}
	return named
}
