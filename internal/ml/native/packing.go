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

func (p *packing) Sum(x ml.Tensor) ml.Tensor {
	return p.weightedSum(x.(*tensor), func(int) float32 { return 1 })
}

func (p *packing) Mean(x ml.Tensor) ml.Tensor {
	return p.weightedSum(x.(*tensor), func(rows int) float32 { return 1 / float32(rows) })
}

// weightedSum returns a row for each sequence: the sum of its rows, times a weight for their number.
func (p *packing) weightedSum(x *tensor, weight func(rows int) float32) ml.Tensor {
	y := p.newZeros(p.sequences(), x.matrix.Columns)
	weights := make([]float32, p.sequences())
	for seq := range weights {
		rows := p.sequence(x.matrix, seq)
		weights[seq] = weight(rows.Rows)
		p.addRows(y.matrix.RowRange(seq, 1), rows)
	}
	p.kernels.ScaleRows(y.matrix, y.matrix, weights)
	if s := p.record(y, x); s != nil {
		s.backward = func(dy *tensor) {
			p.kernels.ScaleRows(dy.matrix, dy.matrix, weights)
			p.hand(x, dy.Rows(p.Owners()).(*tensor))
		}
	}
	return y
}

func (p *packing) Max(input ml.Tensor) ml.Tensor {
	x := input.(*tensor)
	y := p.newTensor(p.sequences(), x.matrix.Columns)
	for seq := range p.sequences() {
		top, rows := y.matrix.PaddedRow(seq), p.sequence(x.matrix, seq)
		copy(top, rows.PaddedRow(0))
		for i := 1; i < rows.Rows; i++ {
			for j, value := range rows.Row(i) {
				top[j] = max(top[j], value)
			}
		}
	}
	if s := p.record(y, x); s != nil {
		s.reads(x, y)
		s.backward = func(dy *tensor) {
			dx := p.gradientOf(x)
			for seq := range p.sequences() {
				shareAmongMaxima(p.sequence(dx, seq), p.sequence(x.matrix, seq), y.matrix.Row(seq), dy.matrix.Row(seq))
			}
		}
	}
	return y
}

// shareAmongMaxima adds each column's gradient to the rows that have its maximum, in equal parts.
func shareAmongMaxima(dx, x kernel.Matrix, top, dTop []float32) {
	eachMaximum := func(f func(i, j int)) {
		for i := range x.Rows {
			for j, value := range x.Row(i) {
				if value == top[j] {
					f(i, j)
				}
			}
		}
	}
	ties := make([]float32, len(top))
	eachMaximum(func(_, j int) { ties[j]++ })
	eachMaximum(func(i, j int) { dx.Row(i)[j] += dTop[j] / ties[j] })
}
