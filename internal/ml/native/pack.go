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

// newLinear frees the weight, or packs it in its own memory.
func (s *store) newLinear(weight, bias kernel.Matrix, precision ml.Precision) *linear {
	outputs, inputs := weight.Rows, weight.Columns
	l := &linear{kernels: s.kernels, inputs: inputs, bias: bias}
	if precision == ml.Int8 {
		dst := allocate[int8](s.mappings, kernel.Padded(outputs)*kernel.Padded(inputs))
		l.levels = packPanels(s, weight, s.kernels.Int8.PanelWidth(), func(first int, rows []float32) kernel.Int8Panel {
			return s.kernels.Int8.Pack(dst[first*kernel.Padded(inputs):], rows, inputs)
		})
		s.release(weight.Data)
		return l
	}
	dst := weight.Data
	if outputs%kernel.Group != 0 || weight.Stride != inputs {
		dst = s.Blank(kernel.Padded(outputs) * inputs)
		defer s.release(weight.Data)
	}
	l.floats = packPanels(s, weight, s.kernels.Float.PanelWidth(), func(first int, rows []float32) kernel.Matrix {
		return s.kernels.Float.Pack(dst[first*inputs:], rows, inputs)
	})
	return l
}

// packPanels calls pack on a copy of each panel's rows of a weight, without their padding. Threads share the panels.
func packPanels[Panel any](
	s *store, weight kernel.Matrix, width int, pack func(first int, rows []float32) Panel,
) []Panel {
	panels := make([]Panel, (weight.Rows+width-1)/width)
	err := ml.Share(len(panels), s.packers, func(i int) error {
		memory := scratches.Get().(*scratch)
		defer scratches.Put(memory)
		memory.reset()
		first, count := i*width, min(width, weight.Rows-i*width)
		rows, _ := memory.allocate(count * weight.Columns)
		for row := range count {
			copy(rows[row*weight.Columns:], weight.Row(first+row))
		}
		panels[i] = pack(first, rows)
		return nil
	})
	if err != nil {
		panics.Fail("%w", err)
	}
	return panels
}
