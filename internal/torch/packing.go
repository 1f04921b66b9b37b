package torch

import (
	"math"
	"math/bits"
)

// Packing says how the rows of a matrix divide into sequences, none of them empty:
// sequence i is the rows from Packing[i] up to Packing[i+1].
type Packing []int64

// Len returns the number of sequences.
func (p Packing) Len() int { return len(p) - 1 }

// Rows returns the number of rows in all.
func (p Packing) Rows() int { return int(p[len(p)-1]) }

// Index makes a vector with f(sequence, place in the sequence) for each row.
func (p Packing) Index(d Device, f func(seq int, place int64) int64) Tensor {
	index := make([]int64, 0, p.Rows())
	for i := range p.Len() {
		for place := range p[i+1] - p[i] {
			index = append(index, f(i, place))
		}
	}
	return d.Ints(index)
}

// Owners returns the number of each row's sequence.
func (p Packing) Owners(d Device) Tensor {
	return p.Index(d, func(seq int, _ int64) int64 { return int64(seq) })
}

// First returns the first row of each sequence.
func (p Packing) First(x Tensor) Tensor { return x.Rows(x.Device().Ints(p[:p.Len()])) }

// Sum returns the sum of each sequence's rows.
func (p Packing) Sum(x Tensor) Tensor {
	return x.Device().Zeros(p.Len(), x.Size(1)).AddRows(p.Owners(x.Device()), x)
}

// Mean returns the mean of each sequence's rows.
func (p Packing) Mean(x Tensor) Tensor {
	lengths := make([]float32, p.Len())
	for i := range lengths {
		lengths[i] = float32(p[i+1] - p[i])
	}
	return p.Sum(x).Div(x.Device().Floats(lengths, p.Len(), 1))
}

// Max returns the maximum of each sequence's rows.
func (p Packing) Max(x Tensor) Tensor {
	return p.First(p.Padded(x, func(x, padding Tensor) Tensor {
		top := x.Fill(padding, math.Inf(-1)).MaxOver(1).Reshape(x.Size(0), 1, -1)
		return top.Add(x.Device().Zeros(1, x.Size(1), 1))
	}))
}

// Reverse returns x with the rows of each sequence in reverse order.
func (p Packing) Reverse(x Tensor) Tensor {
	return x.Rows(p.Index(x.Device(), func(seq int, place int64) int64 { return p[seq+1] - 1 - place }))
}

// Padded runs an operator that needs rectangles. It groups sequences of like length,
// calls f on each group shaped [sequences, positions, width] with a mask of the padding
// at its end shaped [sequences, positions, 1], and packs the results again.
func (p Packing) Padded(x Tensor, f func(x, padding Tensor) Tensor) Tensor {
	var groups [65][]int
	for i := range p.Len() {
		size := bits.Len64(uint64(p[i+1] - p[i] - 1))
		groups[size] = append(groups[size], i)
	}
	d, unpad, done := x.Device(), make([]int64, p.Rows()), 0
	var results []Tensor
	for _, group := range groups {
		longest := 0
		for _, i := range group {
			longest = max(longest, int(p[i+1]-p[i]))
		}
		if longest == 0 {
			continue
		}
		pad, padding := make([]int64, len(group)*longest), make([]bool, len(group)*longest)
		for at := range pad {
			i := group[at/longest]
			row := p[i] + int64(at%longest)
			pad[at], padding[at] = min(row, p[i+1]-1), row >= p[i+1]
			if !padding[at] {
				unpad[row] = int64(done + at)
			}
		}
		y := f(x.Rows(d.Ints(pad)).Reshape(len(group), longest, -1), d.Bools(padding, len(group), longest, 1))
		results = append(results, y.Reshape(len(pad), -1))
		done += len(pad)
	}
	return Cat(0, results...).Rows(d.Ints(unpad))
}
