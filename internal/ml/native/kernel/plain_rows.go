package kernel

import (
	"math"
	"slices"
)

const (
	// LeastLength keeps ScaleNorm from dividing by zero.
	LeastLength = 1e-5
	// PhiFloor is the least value of FAVOR+'s kernel, φ.
	PhiFloor = 1e-3
)

// copyRows sets dst to x.
func copyRows(dst, x Matrix) {
	for i := range dst.Rows {
		copy(dst.PaddedRow(i), x.PaddedRow(i))
	}
}

// add sets dst to x + y.
func add(dst, x, y Matrix) {
	for i := range dst.Rows {
		out, left, right := dst.PaddedRow(i), x.PaddedRow(i), y.PaddedRow(i)
		for j := range out {
			out[j] = left[j] + right[j]
		}
	}
}

// mix sets dst to a·x + b·y.
func mix(dst, x, y Matrix, a, b float32) {
	for i := range dst.Rows {
		out, left, right := dst.PaddedRow(i), x.PaddedRow(i), y.PaddedRow(i)
		for j := range out {
			out[j] = a*left[j] + b*right[j]
		}
	}
}

// scaleRows sets each row of dst to that of x, times the row's factor.
func scaleRows(dst, x Matrix, factors []float32) {
	for i := range dst.Rows {
		out := dst.PaddedRow(i)
		for j, value := range x.PaddedRow(i) {
			out[j] = value * factors[i]
		}
	}
}

// dots sets an entry for each row to the product of that row of x with the same row of y.
func dots(dots []float32, x, y Matrix) {
	for i := range x.Rows {
		dots[i] = dot(x.PaddedRow(i), y.PaddedRow(i))
	}
}

func dot(x, y []float32) float32 {
	var sum float64
	for j, value := range x {
		sum += float64(value) * float64(y[j])
	}
	return float32(sum)
}

// gelu sets dst to x·Φ(x), where Φ is the standard normal distribution function.
func gelu(dst, x Matrix) {
	for i := range dst.Rows {
		out := dst.PaddedRow(i)
		for j, value := range x.PaddedRow(i) {
			out[j] = value * float32(1+math.Erf(float64(value)/math.Sqrt2)) / 2
		}
	}
}

// layerNorm standardises each row, then scales it by weight and shifts it by bias. Those two are padded.
func layerNorm(dst, x Matrix, weight, bias []float32, epsilon float32) {
	for i := range dst.Rows {
		mean, inverse := moments(x.Row(i), epsilon)
		out := dst.PaddedRow(i)
		for j, value := range x.PaddedRow(i) {
			out[j] = float32((float64(value)-mean)*inverse)*weight[j] + bias[j]
		}
	}
}

// moments returns a row's mean, and one over its standard deviation.
func moments(row []float32, epsilon float32) (mean, inverse float64) {
	for _, value := range row {
		mean += float64(value) / float64(len(row))
	}
	var variance float64
	for _, value := range row {
		distance := float64(value) - mean
		variance += distance * distance / float64(len(row))
	}
	return mean, 1 / math.Sqrt(variance+float64(epsilon))
}

// scaleNorm gives each row the length gain.
func scaleNorm(dst, x Matrix, gain float32) {
	for i := range dst.Rows {
		var squares float64
		for _, value := range x.Row(i) {
			squares += float64(value) * float64(value)
		}
		factor := gain / float32(max(math.Sqrt(squares), LeastLength))
		out := dst.PaddedRow(i)
		for j, value := range x.PaddedRow(i) {
			out[j] = value * factor
		}
	}
}

// softmax replaces each row with the softmax of scale times the row. The padding takes part, so it must be masked.
func softmax(x Matrix, scale float32) {
	for i := range x.Rows {
		row := x.PaddedRow(i)
		top := slices.Max(row)
		var total float64
		for j, value := range row {
			row[j] = float32(math.Exp(float64((value - top) * scale)))
			total += float64(row[j])
		}
		for j := range row {
			row[j] /= float32(total)
		}
	}
}

// phi replaces x, padding included, with φ(x) = max(x, 0) + PhiFloor.
func phi(x Matrix) {
	for i := range x.Rows {
		row := x.PaddedRow(i)
		for j, value := range row {
			row[j] = max(value, 0) + PhiFloor
		}
	}
}

// lstmCell takes one step of an LSTM from its four gates, which are padded. hidden and cell have one row each.
func lstmCell(hidden, cell Matrix, input, forget, candidate, output []float32) {
	h, c := hidden.PaddedRow(0), cell.PaddedRow(0)
	for j := range h {
		c[j] = sigmoid(forget[j])*c[j] + sigmoid(input[j])*tanh(candidate[j])
		h[j] = sigmoid(output[j]) * tanh(c[j])
	}
}

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }
func tanh(x float32) float32    { return float32(math.Tanh(float64(x))) }
