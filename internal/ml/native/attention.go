package native

import (
	"math"

	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// head is one head's part of one sequence.
type head struct {
	q, k, v, out kernel.Matrix
	// column is where its part of the result begins.
	column int
}

// perHead calls attend on each head of each sequence. It takes so many multiply-adds for each element of the result.
func (p *packing) perHead(qkv kernel.Matrix, heads, work int, attend func(head, *scratch)) ml.Tensor {
	inner := qkv.Columns / 3
	width := inner / heads
	if qkv.Columns != 3*heads*width || qkv.Rows != p.Rows() {
		panics.Fail("%d rows of %d are not the queries, keys and values of %d heads at %d positions",
			qkv.Rows, qkv.Columns, heads, p.Rows())
	}
	result := p.newTensor(qkv.Rows, inner)
	if width%kernel.Group != 0 {
		clear(result.matrix.Data) // for the padding
	}
	p.split(p.sequences()*heads, work*qkv.Rows*inner, func(first, end int) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		for i := first; i < end; i++ {
			s.reset()
			in, out := p.sequence(qkv, i/heads), p.sequence(result.matrix, i/heads)
			column := i % heads * width
			h := head{
				q:      s.columns(in, column, width),
				k:      s.columns(in, inner+column, width),
				v:      s.columns(in, 2*inner+column, width),
				column: column,
			}
			if width%kernel.Group == 0 {
				h.out = out.ColumnRange(column, width)
				attend(h, s)
			} else {
				h.out = s.matrix(in.Rows, width)
				attend(h, s)
				out.Paste(column, width, h.out.Factor())
			}
		}
	})
	return result
}

// queryRows is the number of queries whose weights are held at once.
const queryRows = 96

func (p *packing) SoftmaxAttention(qkv ml.Tensor, heads int, causal bool, d ml.Dropout) ml.Tensor {
	refuseDropout(d)
	meanLength := p.Rows() / p.sequences()
	return p.perHead(matrixOf(qkv), heads, 4*meanLength+rowWork, func(h head, s *scratch) {
		length, width := h.q.Rows, h.q.Columns
		keys := s.matrix(width, length)
		keys.Fill(h.k.Factor().T())
		buffer := s.matrix(min(queryRows, length), length)
		for first := 0; first < length; first += queryRows {
			n := min(queryRows, length-first)
			weights := buffer.RowRange(0, n)
			p.multiply(weights, h.q.RowRange(first, n).Factor(), keys)
			for i := range n {
				visible := length
				if causal {
					visible = first + i + 1
				}
				mask(weights.PaddedRow(i)[visible:])
			}
			p.kernels.Softmax(weights, float32(1/math.Sqrt(float64(width))))
			p.multiply(h.out.RowRange(first, n), weights.Factor(), h.v)
		}
	})
}

func (p *packing) RelativeAttention(qkv ml.Tensor, heads int, keys, queries ml.Tensor, d ml.Dropout) ml.Tensor {
	refuseDropout(d)
	longest, meanLength := p.Longest(), p.Rows()/p.sequences()
	return p.perHead(matrixOf(qkv), heads, 12*meanLength+rowWork, func(h head, s *scratch) {
		length, width := h.q.Rows, h.q.Columns
		products := func(rows, others kernel.Matrix) kernel.Matrix {
			transposed, result := s.matrix(width, others.Rows), s.matrix(length, others.Rows)
			transposed.Fill(others.Factor().T())
			p.multiply(result, rows.Factor(), transposed)
			return result
		}
		distances := func(table ml.Tensor) kernel.Matrix {
			return s.columns(matrixOf(table).RowRange(longest-length, 2*length-1), h.column, width)
		}
		weights := products(h.q, h.k)
		ofQueries := products(h.q, distances(keys))
		ofKeys := products(h.k, distances(queries))
		for i := range length {
			scores, own := weights.Row(i), ofQueries.Row(i)[length-1-i:]
			for j := range scores {
				scores[j] += own[j] + ofKeys.Row(j)[length-1+i-j]
			}
			mask(weights.PaddedRow(i)[length:])
		}
		p.kernels.Softmax(weights, float32(1/math.Sqrt(float64(3*width))))
		p.multiply(h.out, weights.Factor(), h.v)
	})
}

func mask(scores []float32) {
	for j := range scores {
		scores[j] = -math.MaxFloat32
	}
}

func (p *packing) FavorAttention(qkv ml.Tensor, heads int, features ml.Tensor) ml.Tensor {
	projection := p.transposed(matrixOf(features)).matrix
	count := projection.Columns
	if qkv.Size(1) != 3*heads*projection.Rows {
		panics.Fail("features of width %d don't suit %d heads in %d columns", projection.Rows, heads, qkv.Size(1))
	}
	return p.perHead(matrixOf(qkv), heads, 4*count, func(h head, s *scratch) {
		phi := s.matrix(h.k.Rows, count)
		summary := s.matrix(count, h.v.Columns)
		totals := s.matrix(1, count)
		p.multiply(phi, h.k.Factor(), projection)
		p.kernels.Phi(phi)
		p.multiply(summary, phi.Factor().T(), h.v)
		p.sumRows(totals, phi)
		clear(totals.Data[count:]) // φ of the padding is not zero

		p.multiply(phi, h.q.Factor(), projection)
		p.kernels.NormalizedPhi(phi, totals.Data)
		p.multiply(h.out, phi.Factor(), summary)
	})
}

func (p *packing) CausalFavorAttention(qkv ml.Tensor, heads int, features ml.Tensor) ml.Tensor {
	projection := features.Values()
	return p.perHead(matrixOf(qkv), heads, 4*features.Size(0), func(h head, _ *scratch) {
		var sums ml.FavorSums
		for i := range h.q.Rows {
			sums.Attend(h.out.Row(i), h.q.Row(i), h.k.Row(i), h.v.Row(i), projection)
		}
	})
}
