package native

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// linear implements [ml.Linear] for prediction. Its weights are packed once, as panels of a few outputs each.
type linear struct {
	kernels *kernel.Set
	product *kernel.Product
	inputs  int
	bias    kernel.Matrix
	// One of these holds the weights.
	words  []kernel.Panels
	levels []kernel.Int8Panel
}

func (l *linear) Forward(x ml.Tensor) ml.Tensor     { return l.forward(x.(*tensor), nil) }
func (l *linear) ForwardGELU(x ml.Tensor) ml.Tensor { return l.forward(x.(*tensor), l.kernels.GELU) }

// forward applies the activation, if there is one, to each panel's outputs while they are still in the cache.
func (l *linear) forward(x *tensor, activation func(dst, x kernel.Matrix)) *tensor {
	b, rows := x.backend, x.matrix.Rows
	if x.matrix.Columns != l.inputs {
		panics.Fail("a layer of %d inputs was given %d", l.inputs, x.matrix.Columns)
	}
	work := max(rows, leastRows) * l.inputs * l.bias.Columns
	var words kernel.Factor
	if l.levels == nil {
		words = l.product.Left(b, x.matrix.Factor(), rows, l.inputs)
	} else {
		work /= 4
		l.reserve(&b.levels, rows)
		b.split(rows, rowWork*rows*l.inputs, func(first, end int) {
			l.kernels.Int8.Quantize(b.levels.RowRange(first, end-first), x.matrix.RowRange(first, end-first))
		})
	}
	y := b.newTensor(rows, l.bias.Columns)
	b.split(l.panels(), work, func(first, end int) {
		for i := first; i < end; i++ {
			outputs := l.multiply(y.matrix, words, b.levels, i)
			if activation != nil {
				activation(outputs, outputs)
			}
		}
	})
	return y
}

// leastRows is the number of rows below which a product's time goes on reading the weights.
const leastRows = 12

func (l *linear) panels() int { return len(l.words) + len(l.levels) }

// reserve makes room for the levels of so many rows of input.
func (l *linear) reserve(levels *kernel.Levels, rows int) {
	levels.Stride = strideFor(l.kernels.Int8.Words(l.inputs))
	levels.Words = grown(levels.Words, rows*levels.Stride)
	levels.Steps = grown(levels.Steps, rows)
}

// multiply sets the columns of y that belong to panel i, and returns them. It reads the input's words,
// or in int8 its levels.
func (l *linear) multiply(y kernel.Matrix, words kernel.Factor, levels kernel.Levels, i int) kernel.Matrix {
	following := min(i+1, l.panels()-1)
	if l.levels != nil {
		first := i * l.kernels.Int8.PanelWidth()
		outputs := y.ColumnRange(first, min(l.kernels.Int8.PanelWidth(), y.Columns-first))
		l.kernels.Int8.Multiply(outputs, l.bias.Data[first:], levels, l.levels[i], l.levels[following].Levels)
		return outputs
	}
	first, panel := i*l.product.PanelWidth(), l.words[i]
	outputs := y.ColumnRange(first, panel.Columns)
	bias := l.bias.ColumnRange(first, panel.Columns).Repeated(y.Rows)
	l.product.Multiply(outputs, bias, words, panel, l.words[following].Data)
	return outputs
}
