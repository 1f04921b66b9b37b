package native

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
	"github.com/edscore-go/edscore/internal/panics"
)

// Linear implements [ml.Store].
func (s *store) Linear(weight, bias ml.Tensor, precision ml.Precision) ml.Linear {
	return s.newLinear(matrixOf(weight), matrixOf(bias), precision)
}

// productIn returns the product for a precision other than int8.
func productIn(precision ml.Precision, kernels *kernel.Set) *kernel.Product {
	if precision == ml.BF16 {
		return &kernels.BF16
	}
	return &kernels.Float
}

// newLinear frees the weight, or packs it in its own memory.
func (s *store) newLinear(weight, bias kernel.Matrix, precision ml.Precision) *linear {
	outputs, inputs := weight.Rows, weight.Columns
	l := &linear{kernels: s.kernels, product: productIn(precision, s.kernels), inputs: inputs, bias: bias}
	if precision == ml.Int8 {
		dst := allocate[int8](s.mappings, kernel.Padded(outputs)*kernel.Padded(inputs))
		pack := func(first int, rows kernel.Matrix, _ kernel.Memory) kernel.Int8Panel {
			return s.kernels.Int8.Pack(dst[first*kernel.Padded(inputs):], rows)
		}
		l.levels = packPanels(s, weight, s.kernels.Int8.PanelWidth(), pack)
		s.release(weight.Data)
		return l
	}
	dst, words := weight.Data, l.product.Words(inputs)
	if outputs%kernel.Group != 0 || weight.Stride != words {
		dst = s.Blank(kernel.Padded(outputs) * words)
		defer s.release(weight.Data)
	}
	pack := func(first int, rows kernel.Matrix, memory kernel.Memory) kernel.Panels {
		return l.product.Pack(dst[first*words:], memory, rows)
	}
	l.words = packPanels(s, weight, l.product.PanelWidth(), pack)
	return l
}

// packPanels calls pack on a copy of each panel's rows of a weight. Threads share the panels.
func packPanels[Panel any](
	s *store, weight kernel.Matrix, width int, pack func(first int, rows kernel.Matrix, memory kernel.Memory) Panel,
) []Panel {
	panels := make([]Panel, ceiling(weight.Rows, width))
	err := ml.Share(len(panels), s.packers, func(i int) error {
		withScratch(s.kernels, nil, func(memory *scratch) {
			own := run{i * width, min(width, weight.Rows-i*width)}
			rows := memory.Matrix(own.rows, weight.Columns)
			s.kernels.Copy(rows, own.of(weight))
			panels[i] = pack(own.first, rows, memory)
		})
		return nil
	})
	if err != nil {
		panics.Fail("%w", err)
	}
	return panels
}
