package kernel

import "math"

// AdamStep holds the numbers of one step of AdamW, for one weight.
type AdamStep struct {
	// Scale multiplies the gradient, and Keep the weight.
	Scale, Keep  float32
	Beta1, Beta2 float32
	// Rest1 is 1 − Beta1 and Rest2 is 1 − Beta2, which would lose digits if they were taken in float32.
	Rest1, Rest2 float32
	// Rate and Epsilon hold the corrections for the moments' bias.
	Rate, Epsilon float32
}

// The moments of a weight that gets no gradient decay into the subnormal numbers, which some processors take a hundred
// times as long over. Adding Coarse and taking it away again rounds such a first moment to zero.
const (
	Coarse      = 1e-20
	LeastSecond = 1e-30
)

// adam updates a weight and its two moments.
func adam(weight, first, second, gradient Matrix, step AdamStep) {
	for i := range weight.Rows {
		w, m, v := weight.PaddedRow(i), first.PaddedRow(i), second.PaddedRow(i)
		for j, g := range gradient.PaddedRow(i) {
			g *= step.Scale
			m[j] = float32(step.Beta1*m[j]+step.Rest1*g+Coarse) - Coarse
			v[j] = max(step.Beta2*v[j]+step.Rest2*g*g, LeastSecond)
			w[j] = step.Keep*w[j] - step.Rate*m[j]/(float32(math.Sqrt(float64(v[j])))+step.Epsilon)
		}
	}
}
