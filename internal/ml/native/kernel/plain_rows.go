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

// add sets dst to x + y.
func add(dst, x, y Matrix) {
	for i := range dst.Rows {
		out, left, right := dst.PaddedRow(i), x.PaddedRow(i), y.PaddedRow(i)
		for j := range out {
			out[j] = left[j] + right[j]
		}
	}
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
		var mean, variance float64
		for _, value := range x.Row(i) {
			mean += float64(value) / float64(x.Columns)
		}
		for _, value := range x.Row(i) {
			distance := float64(value) - mean
			variance += distance * distance / float64(x.Columns)
		}
		inverse := 1 / math.Sqrt(variance+float64(epsilon))
		out := dst.PaddedRow(i)
		for j, value := range x.PaddedRow(i) {
			out[j] = float32((float64(value)-mean)*inverse)*weight[j] + bias[j]
		}
	}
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

// normalizedPhi replaces each row, padding included, with φ(row) / (φ(row)·totals). totals is padded.
func normalizedPhi(x Matrix, totals []float32) {
	phi(x)
	for i := range x.Rows {
		row := x.PaddedRow(i)
		var denominator float32
		for j, value := range row {
			denominator += value * totals[j]
		}
		for j := range row {
			row[j] /= denominator
		}
	}
}

// lstmCell takes one step of an LSTM from its four gates, which are padded. hidden and cell have one row each.
func lstmCell(hidden, cell Matrix, input, forget, candidate, output []float32) {
	sigmoid := func(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }
	tanh := func(x float32) float32 { return float32(math.Tanh(float64(x))) }
	h, c := hidden.PaddedRow(0), cell.PaddedRow(0)
	for j := range h {
		c[j] = sigmoid(forget[j])*c[j] + sigmoid(input[j])*tanh(candidate[j])
		h[j] = sigmoid(output[j]) * tanh(c[j])
	}
}
