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

func (a adapted) Sub(u ml.Tensor) ml.Tensor { return a.t.Sub(Of(u)).ML() }
func (a adapted) Mul(u ml.Tensor) ml.Tensor { return a.t.Mul(Of(u)).ML() }
func (a adapted) Scale(x float64) ml.Tensor { return a.t.Scale(x).ML() }
func (a adapted) Shift(x float64) ml.Tensor { return a.t.Shift(x).ML() }
func (a adapted) RowSums() ml.Tensor        { return a.t.SumOver(1).Reshape(-1, 1).ML() }
func (a adapted) Sum() ml.Tensor            { return a.t.Sum().Reshape(1, 1).ML() }
func (a adapted) Sigmoid() ml.Tensor        { return a.t.Sigmoid().ML() }
func (a adapted) Exp() ml.Tensor            { return a.t.Exp().ML() }
func (a adapted) Sqrt() ml.Tensor           { return a.t.Sqrt().ML() }
func (a adapted) LogSoftmax() ml.Tensor     { return a.t.LogSoftmax().ML() }
func (a adapted) Detach() ml.Tensor         { return a.t.Detach().ML() }
func (a adapted) SetRows(index, u ml.Tensor) ml.Tensor {
	return a.t.SetRows(Of(index), Of(u)).Detach().ML()
}

// Values has a scope of its own, since a weight is read outside any.
func (a adapted) Values() (values []float32) {
	must(func() { values = a.t.Values() })
	return values
}

func (a adapted) Take(index ml.Tensor, rows, columns int) ml.Tensor {
	return a.t.Reshape(-1).Rows(Of(index)).Reshape(rows, columns).ML()
}

func (a adapted) CrossEntropy(classes ml.Tensor) ml.Tensor {
	return a.t.CrossEntropy(Of(classes)).Reshape(-1, 1).ML()
}

func (a adapted) BinaryCrossEntropy(truth ml.Tensor) ml.Tensor {
	return a.t.BinaryCrossEntropy(Of(truth)).ML()
}

func (a adapted) Matches(u ml.Tensor, tolerance float64) ml.Tensor {
	differs := a.t.Detach().Sub(Of(u)).Abs().Above(tolerance).Float()
	return differs.Scale(-1).Shift(1).Reshape(-1, 1).ML()
}

func (a adapted) Sample(draws []float32, barred []int32) ml.Tensor {
	return Scoped(func() Tensor {
		logits, device, classes := a.t.Detach(), a.t.Device(), a.t.Size(1)
		if len(barred) > 0 {
			mask := make([]bool, classes)
			for _, class := range barred {
				mask[class] = true
			}
			logits = logits.Fill(device.Bools(mask), -1e30)
		}
		running := logits.Softmax().CumulativeSum()
		total := running.Narrow(1, classes-1, 1) // which rounding may leave short of 1
		threshold := total.Mul(device.Floats(draws, len(draws), 1))
		return running.Sub(threshold).Above(0).Float().ArgMax()
	}).ML()
}

func (a adapted) ArgMax() []int {
	return each(a.t.ArgMax().Values(), func(column float32) int { return int(column) })
}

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
