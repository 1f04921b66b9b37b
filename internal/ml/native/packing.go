package native

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// packing implements [ml.Packing].
type packing struct {
	*backend
	offsets []int64
	indices map[string]ml.Tensor
}

func (b *backend) Pack(offsets []int64) ml.Packing {
	return &packing{backend: b, offsets: offsets, indices: map[string]ml.Tensor{}}
}

func (p *packing) sequences() int { return len(p.offsets) - 1 }

func (p *packing) Rows() int { return int(p.offsets[p.sequences()]) }

func (p *packing) Longest() (longest int) {
	for seq := range p.sequences() {
		longest = max(longest, int(p.offsets[seq+1]-p.offsets[seq]))
	}
	return longest
}

// sequence returns the rows of m that belong to a sequence.
func (p *packing) sequence(m kernel.Matrix, seq int) kernel.Matrix {
	return m.RowRange(int(p.offsets[seq]), int(p.offsets[seq+1]-p.offsets[seq]))
}

func (p *packing) Index(name string, f func(seq int, place int64) int64) ml.Tensor {
	if made, ok := p.indices[name]; ok {
		return made
	}
	index := make([]int64, 0, p.Rows())
	for seq := range p.sequences() {
		for place := range p.offsets[seq+1] - p.offsets[seq] {
			index = append(index, f(seq, place))
		}
	}
	p.indices[name] = p.Ints(index)
	return p.indices[name]
}

func (p *packing) Owners() ml.Tensor {
	return p.Index("owners", func(seq int, _ int64) int64 { return int64(seq) })
}

func (p *packing) Reverse(x ml.Tensor) ml.Tensor {
	return x.Rows(p.Index("reversed", func(seq int, place int64) int64 { return p.offsets[seq+1] - 1 - place }))
}

// pool returns a row for each sequence, which f makes from the sequence's rows.
func (p *packing) pool(x ml.Tensor, f func(dst, rows kernel.Matrix)) ml.Tensor {
	pooled := p.newTensor(p.sequences(), x.Size(1))
	for seq := range p.sequences() {
		f(pooled.matrix.RowRange(seq, 1), p.sequence(matrixOf(x), seq))
	}
	return pooled
}

var ones = kernel.Factor{Data: []float32{1}}

// sumRows sets the one row of dst to the sum of the rows.
func (b *backend) sumRows(dst, rows kernel.Matrix) { b.multiply(dst, ones, rows) }

func (p *packing) Sum(x ml.Tensor) ml.Tensor { return p.pool(x, p.sumRows) }

func (p *packing) Mean(x ml.Tensor) ml.Tensor {
	return p.pool(x, func(dst, rows kernel.Matrix) {
		p.sumRows(dst, rows)
		sums := dst.Row(0)
		for j := range sums {
			sums[j] /= float32(rows.Rows)
		}
	})
}

func (p *packing) Max(x ml.Tensor) ml.Tensor {
	return p.pool(x, func(dst, rows kernel.Matrix) {
		top := dst.PaddedRow(0)
		copy(top, rows.PaddedRow(0))
		for i := 1; i < rows.Rows; i++ {
			for j, value := range rows.Row(i) {
				top[j] = max(top[j], value)
			}
		}
	})
}
