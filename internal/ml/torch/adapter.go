package torch

import "github.com/edscore-go/edscore/internal/ml"

// ML returns t as a network takes it. An undefined tensor is nil.
func (t Tensor) ML() ml.Tensor {
	if !t.Defined() {
		return nil
	}
	return adapted{t}
}

// Of is the reverse of [Tensor.ML].
func Of(t ml.Tensor) Tensor {
	if t == nil {
		return Tensor{}
	}
	return t.(adapted).t
}

func allML(tensors []Tensor) []ml.Tensor { return each(tensors, Tensor.ML) }
func allOf(tensors []ml.Tensor) []Tensor { return each(tensors, Of) }

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, x := range list {
		converted[i] = convert(x)
	}
	return converted
}

// adapted implements [ml.Tensor].
type adapted struct{ t Tensor }

func (a adapted) Size(dim int) int                   { return a.t.Size(dim) }
func (a adapted) Values() []float32                  { return a.t.Values() }
func (a adapted) Float() ml.Tensor                   { return a.t.Float().ML() }
func (a adapted) Narrow(dim, start, n int) ml.Tensor { return a.t.Narrow(dim, start, n).ML() }
func (a adapted) Rows(index ml.Tensor) ml.Tensor     { return a.t.Rows(Of(index)).ML() }
func (a adapted) Add(u ml.Tensor) ml.Tensor          { return a.t.Add(Of(u)).ML() }
func (a adapted) MatMul(u ml.Tensor) ml.Tensor       { return a.t.Linear(Of(u).T(), Tensor{}).ML() }
func (a adapted) Linear(w, b ml.Tensor) ml.Tensor    { return a.t.Linear(Of(w), Of(b)).ML() }
func (a adapted) ReLU() ml.Tensor                    { return a.t.ReLU().ML() }
func (a adapted) Tanh() ml.Tensor                    { return a.t.Tanh().ML() }
func (a adapted) Dropout(d ml.Dropout) ml.Tensor     { return Dropout(d).Apply(a.t).ML() }
func (a adapted) LayerNorm(n ml.LayerNorm) ml.Tensor { return layerNormOf(n).Apply(a.t).ML() }
func (a adapted) ScaleNorm(gain ml.Tensor) ml.Tensor { return a.t.ScaleNorm(Of(gain)).ML() }

func (a adapted) AddNorm(branch ml.Tensor, d ml.Dropout, n ml.LayerNorm) ml.Tensor {
	return layerNormOf(n).Residual(a.t, Of(branch), Dropout(d)).ML()
}

func layerNormOf(n ml.LayerNorm) LayerNorm {
	return LayerNorm{Weight: Of(n.Weight), Bias: Of(n.Bias), Epsilon: n.Epsilon}
}

// adaptedPacking implements [ml.Packing].
type adaptedPacking struct{ p Packing }

func (a adaptedPacking) Rows() int                     { return a.p.Rows() }
func (a adaptedPacking) Owners() ml.Tensor             { return a.p.Owners().ML() }
func (a adaptedPacking) Sum(x ml.Tensor) ml.Tensor     { return a.p.Sum(Of(x)).ML() }
func (a adaptedPacking) Mean(x ml.Tensor) ml.Tensor    { return a.p.Mean(Of(x)).ML() }
func (a adaptedPacking) Max(x ml.Tensor) ml.Tensor     { return a.p.Max(Of(x)).ML() }
func (a adaptedPacking) Reverse(x ml.Tensor) ml.Tensor { return a.p.Reverse(Of(x)).ML() }

func (a adaptedPacking) Index(name string, f func(seq int, place int64) int64) ml.Tensor {
	return a.p.Index(name, f).ML()
}

func (a adaptedPacking) SoftmaxAttention(qkv ml.Tensor, heads int, causal bool, d ml.Dropout) ml.Tensor {
	return SoftmaxAttention{Seqs: a.p, Heads: heads, Causal: causal, Dropout: Dropout(d)}.Apply(Of(qkv)).ML()
}

func (a adaptedPacking) Longest() int { return int(a.p.longest()) }

func (a adaptedPacking) RelativeAttention(qkv ml.Tensor, heads int, keys, queries ml.Tensor, d ml.Dropout) ml.Tensor {
	return SoftmaxAttention{Seqs: a.p, Heads: heads, Dropout: Dropout(d)}.relative(Of(qkv), Of(keys), Of(queries)).ML()
}

func (a adaptedPacking) FavorAttention(qkv ml.Tensor, heads int, features ml.Tensor) ml.Tensor {
	return FavorAttention{Seqs: a.p, Heads: heads, Features: Of(features)}.Apply(Of(qkv)).ML()
}

func (a adaptedPacking) CausalFavorAttention(qkv ml.Tensor, heads int, features ml.Tensor) ml.Tensor {
	return FavorAttention{Seqs: a.p, Heads: heads, Features: Of(features)}.Causal(Of(qkv)).ML()
}
