package kernel

import "math"

// geluGradient multiplies dy by Φ(x) + x·Φ′(x).
func geluGradient(dy, x Matrix) {
	for i := range dy.Rows {
		out := dy.PaddedRow(i)
		for j, value := range x.PaddedRow(i) {
			z := float64(value)
			out[j] *= float32((1+math.Erf(z/math.Sqrt2))/2 + z*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi))
		}
	}
}

// layerNormGradient also adds to dWeight and dBias, which are padded. It doesn't keep dy's padding at zero.
func layerNormGradient(dy, x Matrix, weight, dWeight, dBias []float32, epsilon float32) {
	for i := range dy.Rows {
		out, row := dy.PaddedRow(i), x.PaddedRow(i)
		mean, inverse := moments(x.Row(i), epsilon)
		standard := func(j int) float32 { return float32((float64(row[j]) - mean) * inverse) }
		var shift, stretch float64
		for j := range out {
			dWeight[j] += out[j] * standard(j)
			dBias[j] += out[j]
			out[j] *= weight[j]
			shift += float64(out[j]) / float64(x.Columns)
			stretch += float64(out[j]*standard(j)) / float64(x.Columns)
		}
		for j := range out {
			out[j] = float32((float64(out[j]) - shift - stretch*float64(standard(j))) * inverse)
		}
	}
}

// softmaxGradient takes the softmax's result as y.
func softmaxGradient(dy, y Matrix, scale float32) {
	for i := range dy.Rows {
		out, probabilities := dy.PaddedRow(i), y.PaddedRow(i)
		mean := dot(out, probabilities)
		for j, p := range probabilities {
			out[j] = (out[j] - mean) * p * scale
		}
	}
}

// phiGradient takes φ's result as y.
func phiGradient(dy, y Matrix) {
	for i := range dy.Rows {
		out := dy.PaddedRow(i)
		for j, value := range y.PaddedRow(i) {
			if value <= PhiFloor {
				out[j] = 0
			}
		}
	}
}

// lstmGradient takes one step of an LSTM back. It replaces each of the four gates with its gradient, and dCell, which
// has one row, with the gradient at the cell as it was before the step.
func lstmGradient(dCell Matrix, dHidden, before, input, forget, candidate, output []float32) {
	dc := dCell.PaddedRow(0)
	for j := range dc {
		i, f, g, o := sigmoid(input[j]), sigmoid(forget[j]), tanh(candidate[j]), sigmoid(output[j])
		squashed := tanh(f*before[j] + i*g)
		dc[j] += dHidden[j] * o * (1 - squashed*squashed)
		input[j] = dc[j] * g * i * (1 - i)
		forget[j] = dc[j] * before[j] * f * (1 - f)
		candidate[j] = dc[j] * i * (1 - g*g)
		output[j] = dHidden[j] * squashed * o * (1 - o)
		dc[j] *= f
	}
}
