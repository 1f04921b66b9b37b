package native

import (
	"github.com/edscore-go/edscore/internal/ml"
	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

const gates = 4

// lstm predicts with packed weights. It has each of its gates padded to whole groups of outputs.
type lstm struct {
	input, hidden *linear
	width         int
}

// LSTM implements [ml.Store]. As on a GPU, it is never in bfloat16.
func (s *store) LSTM(w ml.LSTMWeights, precision ml.Precision) ml.LSTM {
	if precision == ml.BF16 {
		precision = ml.FP32
	}
	width := w.Hidden.Size(1)
	layer := func(weight, bias ml.Tensor) *linear {
		outputs := gates * kernel.Padded(width)
		paddedWeight := s.Weight(padGates(weight.Values(), width), []int{outputs, weight.Size(1)}, false)
		paddedBias := s.Weight(padGates(bias.Values(), width), []int{outputs}, false)
		s.release(matrixOf(weight).Data)
		return s.newLinear(matrixOf(paddedWeight), matrixOf(paddedBias), precision)
	}
	return lstm{input: layer(w.Input, w.InputBias), hidden: layer(w.Hidden, w.HiddenBias), width: width}.forward
}

// padGates adds rows of zeros after each gate's rows.
func padGates(values []float32, width int) []float32 {
	perGate := len(values) / gates
	paddedPerGate := perGate / width * kernel.Padded(width)
	padded := make([]float32, gates*paddedPerGate)
	for gate := range gates {
		copy(padded[gate*paddedPerGate:], values[gate*perGate:][:perGate])
	}
	return padded
}

func (l lstm) forward(x ml.Tensor, seqs ml.Packing) ml.Tensor {
	p := seqs.(*packing)
	fromInput := matrixOf(l.input.Forward(x))
	states := p.newTensor(fromInput.Rows, l.width)
	p.eachWithScratch(p.sequences(), leastRows*fromInput.Rows*fromInput.Columns*l.width, func(seq int, s *scratch) {
		l.read(p.sequence(states.matrix, seq), p.sequence(fromInput, seq), s)
	})
	return states
}

// read takes one sequence, a step at a time.
func (l lstm) read(states, fromInput kernel.Matrix, s *scratch) {
	kernels := l.hidden.kernels
	sums, cell := s.Matrix(1, fromInput.Columns), s.zeros(1, l.width)
	gate := func(i int) []float32 { return sums.Data[i*cell.Stride:] }
	previous := kernel.Zeros(1, l.width)
	for step := range states.Rows {
		if l.hidden.levels != nil {
			l.hidden.reserve(&s.levels, 1)
			kernels.Int8.Quantize(s.levels, previous)
		}
		for panel := range l.hidden.panels() {
			l.hidden.multiply(sums, previous.Factor(), s.levels, panel)
		}
		kernels.Add(sums, sums, fromInput.RowRange(step, 1))
		previous = states.RowRange(step, 1)
		kernels.LSTMCell(previous, cell, gate(0), gate(1), gate(2), gate(3))
	}
}
