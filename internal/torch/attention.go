package torch

import "math"

// SoftmaxAttention is multi-head softmax(qkᵀ/√d)·v within each sequence. A row of
// qkv holds every head's query, then every key, then every value. A share p of the
// attention weights is dropped.
func SoftmaxAttention(qkv Tensor, seqs Packing, heads int, causal bool, p float64, seed uint64) Tensor {
	if qkv.fused() {
		return fusedAttention(qkv, seqs, heads, Tensor{}, causal, p, seed)
	}
	return perHead(qkv, seqs, heads, func(q, k, v, padding Tensor) Tensor {
		scores := q.MatMul(k.T()).Scale(1/math.Sqrt(float64(q.Size(3)))).Fill(padding.T(), math.Inf(-1))
		if n := q.Size(2); causal {
			later := make([]bool, n*n)
			for i := range later {
				later[i] = i%n > i/n
			}
			scores = scores.Fill(q.Device().Bools(later, n, n), math.Inf(-1))
		}
		seed++
		return scores.Softmax().Dropout(p, seed).MatMul(v)
	})
}

// FavorAttention is multi-head FAVOR+ within each sequence: φ(q)(φ(k)ᵀv) / φ(q)Σφ(k),
// where φ(x) = ReLU(features·x) + 1e-3. qkv is laid out as for [SoftmaxAttention].
func FavorAttention(qkv Tensor, seqs Packing, heads int, features Tensor) Tensor {
	if qkv.fused() {
		return fusedAttention(qkv, seqs, heads, features, false, 0, 0)
	}
	phi := func(x Tensor) Tensor { return x.MatMul(features.T()).ReLU().Shift(1e-3) }
	return perHead(qkv, seqs, heads, func(q, k, v, padding Tensor) Tensor {
		q, k = phi(q), phi(k).Fill(padding, 0)
		return q.MatMul(k.T().MatMul(v)).Div(q.MatMul(k.SumOver(2).Reshape(k.Size(0), heads, -1, 1)))
	})
}

// perHead calls attend on q, k and v shaped [sequences, heads, positions, width], with
// padding shaped [sequences, 1, positions, 1].
func perHead(qkv Tensor, seqs Packing, heads int, attend func(q, k, v, padding Tensor) Tensor) Tensor {
	return seqs.Padded(qkv, func(x, padding Tensor) Tensor {
		b, n, inner := x.Size(0), x.Size(1), x.Size(2)/3
		part := func(i int) Tensor { return x.Narrow(2, i*inner, inner).Reshape(b, n, heads, -1).Permute(0, 2, 1, 3) }
		return attend(part(0), part(1), part(2), padding.Reshape(b, 1, n, 1)).Permute(0, 2, 1, 3).Reshape(b, n, inner)
	})
}
