package native

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// store implements [ml.Store].
type store struct {
	kernels *kernel.Set
	// packers is the number of threads that pack weights.
	packers int
	mappings
}

// Blank implements [ml.Store].
func (s *store) Blank(count int) []float32 { return allocate[float32](s.mappings, count) }

// Weight implements [ml.Store].
func (s *store) Weight(values []float32, shape []int, _ bool) ml.Tensor {
	columns := shape[len(shape)-1]
	rows := len(values) / columns
	if s.holds(values) && columns%kernel.Group == 0 {
		return &tensor{matrix: kernel.Over(values, rows, columns)}
	}
	padded := kernel.Over(s.Blank(rows*kernel.Padded(columns)), rows, columns)
	padded.Fill(kernel.Factor{Data: values, RowStride: columns, ColumnStride: 1})
	s.release(values)
	return &tensor{matrix: padded}
}
