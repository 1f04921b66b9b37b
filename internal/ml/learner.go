package ml

// A Learner holds the weights of a model that is being trained, and their gradients. One goroutine makes it, uses it
// and closes it. A method that returns no error fails as an operation does.
type Learner interface {
	Store
	Runner

	// Assign overwrites a weight.
	Assign(weight Tensor, values []float32)
	// Swap exchanges the values of two weights.
	Swap(a, b Tensor)
	// MoveToward moves each weight a share of the way to its target.
	MoveToward(weights, targets []Tensor, share float64)
	// Track sets whether gradients gather in a weight.
	Track(weight Tensor, on bool)

	// Begin starts a step, with no gradients and with so many losses at zero.
	Begin(losses int)
	// Backward calls f, which returns a row of losses. It adds them to the step's, and the gradients of their sum to
	// the weights'. The precision is that of the matrix products. The tensors that f makes last until it returns.
	Backward(precision Precision, f func(Backend) Tensor) error
	// HasGradient reports whether any has reached a weight in this step, and Gradient copies it to the host.
	HasGradient(weight Tensor) bool
	Gradient(weight Tensor) []float32
	// BeginSum starts to add up the step over a group. The weights must be the same in every process.
	BeginSum(g Group, weights []Tensor) GradientSum
	// Step ends the step, and applies AdamW to weights that have a gradient. It doesn't wait for the device.
	Step(adam Adam, updates []Update)
	// Outcomes waits for the device, and returns those of the steps that have ended since it was last called.
	Outcomes() []Outcome

	// Close frees the weights.
	Close()
}

// Adam holds the constants of AdamW.
type Adam struct {
	Beta1, Beta2, Epsilon float64
	// Clip is the largest norm of all the gradients together. Zero means no limit.
	Clip float64
}

// ClipMargin is added to the gradients' norm before it is held to [Adam.Clip], as in PyTorch.
const ClipMargin = 1e-6

// Update is one weight's part in a step of Adam.
type Update struct {
	// First and Second are the weight's moments.
	Weight, First, Second Tensor
	Rate, Decay           float64
	// Step counts this weight's updates, from 1.
	Step int64
}

// Outcome is what one step came to.
type Outcome struct {
	Losses []float32
	// Norm is that of all the gradients together, before clipping.
	Norm float32
}
