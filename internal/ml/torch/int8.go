package torch

import "github.com/sugarme/gotch/libtch"

// linearInt8 is [Tensor.Linear] with weights that [Tensor.levels] has rounded, and t rounded in the same way.
// It gives a GPU the scores of int8, and none of its speed.
func (t Tensor) linearInt8(weightLevels, weightSteps, bias Tensor) Tensor {
	levels, steps := t.levels()
	return levels.Linear(weightLevels, Tensor{}).Mul(steps.Mul(weightSteps.T())).Add(bias)
}

// levels writes each row as whole numbers from −127 to 127, times a step.
func (t Tensor) levels() (levels, steps Tensor) {
	steps = t.Abs().MaxOver(1).AtLeast(1e-30).Scale(1.0/127).Reshape(-1, 1)
	return op(func(o *libtch.Ctensor) { libtch.AtgRound(o, t.Div(steps).c) }), steps
}
