package torch

import (
	"slices"

	"github.com/edscore-go/edscore/internal/ml"
)

// Weights implements [ml.Store].
type Weights struct {
	Device  Device
	kept    []Tensor
	linears []*Rounded
}

// keep holds the tensor that build makes until Free.
func (s *Weights) keep(build func() Tensor) (kept Tensor) {
	must(func() { kept = build().Keep() })
	s.kept = append(s.kept, kept)
	return kept
}

// release frees one weight before the others.
func (s *Weights) release(t Tensor) {
	s.kept = slices.DeleteFunc(s.kept, func(kept Tensor) bool { return kept == t })
	t.Free()
}

// Blank implements [ml.Store].
func (s *Weights) Blank(count int) []float32 { return make([]float32, count) }

// Weight implements [ml.Store].
func (s *Weights) Weight(values []float32, shape []int, trained bool) ml.Tensor {
	return s.keep(func() Tensor { return s.Device.Floats(values, shape...).Track(trained) }).ML()
}

// Linear implements [ml.Store]. The precision of training is given to [Learner.Backward] instead.
func (s *Weights) Linear(weight, bias ml.Tensor, _ ml.Precision) ml.Linear {
	layer := &Rounded{Weight: Of(weight), Bias: Of(bias)}
	s.linears = append(s.linears, layer)
	return linear(layer.Forward)
}

// linear implements [ml.Linear].
type linear func(x Tensor) Tensor

func (l linear) Forward(x ml.Tensor) ml.Tensor     { return l(Of(x)).ML() }
func (l linear) ForwardGELU(x ml.Tensor) ml.Tensor { return l(Of(x)).GELU().ML() }

// LSTM implements [ml.Store]. libtorch's LSTM is always in float32.
func (s *Weights) LSTM(w ml.LSTMWeights, _ ml.Precision) ml.LSTM {
	weights := [4]Tensor{Of(w.Input), Of(w.Hidden), Of(w.InputBias), Of(w.HiddenBias)}
	return func(x ml.Tensor, seqs ml.Packing) ml.Tensor {
		return seqs.(adaptedPacking).p.Padded(Of(x), func(x, _ Tensor) Tensor { return x.LSTM(weights) }).ML()
	}
}

// Free releases the weights.
func (s *Weights) Free() {
	for _, t := range s.kept {
		t.Free()
	}
	for _, layer := range s.linears {
		layer.Free()
	}
	s.kept, s.linears = nil, nil
}
