package ml

import "slices"

// FavorSums is all that one head of causal FAVOR+ keeps of the positions so far: Σφ(k)ᵀv and Σφ(k).
// Its size doesn't grow with their number. The zero value has seen none.
type FavorSums struct {
	Values []float32 `json:"values"`
	Totals []float32 `json:"totals"`
	// phi is room for φ of one query or key.
	phi []float32
}

// Clone returns sums that share nothing with these.
func (s FavorSums) Clone() FavorSums {
	return FavorSums{Values: slices.Clone(s.Values), Totals: slices.Clone(s.Totals)}
}

// Attend adds a position's key and value, and sets out to what its query makes of them and of all earlier ones.
// The features have a row of the head's width for each random feature.
func (s *FavorSums) Attend(out, q, k, v, features []float32) {
	width := len(out)
	if s.Totals == nil {
		count := len(features) / width
		s.Values = make([]float32, count*width)
		s.Totals = make([]float32, count)
	}
	if s.phi == nil {
		s.phi = make([]float32, len(s.Totals))
	}
	s.project(k, features)
	for f, weight := range s.phi {
		s.Totals[f] += weight
		addScaled(s.Values[f*width:][:width], weight, v)
	}

	s.project(q, features)
	total := dot(s.phi, s.Totals)
	clear(out)
	for f, weight := range s.phi {
		addScaled(out, weight/total, s.Values[f*width:][:width])
	}
}

func (s *FavorSums) project(x, features []float32) {
	for f := range s.phi {
		s.phi[f] = max(0, dot(x, features[f*len(x):])) + 1e-3
	}
}

func dot(x, y []float32) (sum float32) {
	y = y[:len(x)]
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func addScaled(dst []float32, scale float32, x []float32) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] += scale * x[i]
	}
}
