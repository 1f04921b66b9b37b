package torch

import "math"

// relative is [ml.Packing]'s RelativeAttention.
// No fused kernel takes its two further terms, so it works on padded rows, in float32.
func (a SoftmaxAttention) relative(qkv, keys, queries Tensor) Tensor {
	longest := int(a.Seqs.longest())
	return a.perHead(qkv.Float(), func(q, k, v, padding Tensor, dropout Dropout) Tensor {
		sequences, n, width := q.Size(0), q.Size(2), q.Size(3)
		// byDistance returns, at row i and column j, the product of row i of x
		// with the table's row for the distance j − i.
		byDistance := func(x, table Tensor) Tensor {
			perHead := table.Float().Narrow(0, longest-n, 2*n-1).Reshape(2*n-1, a.Heads, width).Permute(1, 2, 0)
			products := x.MatMul(perHead)
			if n == 1 {
				return products
			}
			// Read as rows that are one shorter, each row starts one column further back.
			skewed := products.Reshape(sequences, a.Heads, -1).Narrow(2, n-1, n*(2*n-2))
			return skewed.Reshape(sequences, a.Heads, n, 2*n-2).Narrow(3, 0, n)
		}
		scores := q.MatMul(k.T()).Add(byDistance(q, keys)).Add(byDistance(k, queries).T())
		weights := scores.Scale(1/math.Sqrt(float64(3*width))).Fill(padding.T(), math.Inf(-1)).Softmax()
		return dropout.Apply(weights).MatMul(v)
	})
}
