package torch

// #include "bridge.h"
import "C"

// FavorAttention is multi-head FAVOR+ within each sequence: φ(q)(φ(k)ᵀv) / φ(q)Σφ(k),
// where φ(x) = ReLU(Features·x) + 1e-3.
type FavorAttention struct {
	Seqs     Packing
	Heads    int
	Features Tensor
}

// Apply attends. qkv is laid out as for [SoftmaxAttention.Apply].
func (a FavorAttention) Apply(qkv Tensor) Tensor {
	// The kernel works on tiles of 16, and holds the features and one sum in shared memory.
	features, width := a.Features.Size(0), a.Features.Size(1)
	suits := width%16 == 0 && width <= 64 && features%16 == 0 && features <= 256
	if suits && qkv.Device().runsAt(favorKernel, shape{width, features}) {
		return a.kernel(qkv)
	}
	return a.plain(qkv)
}

// plain takes φ(k)ᵀv for every block of rows in one batched product, and adds up the blocks of each sequence.
func (a FavorAttention) plain(qkv Tensor) Tensor {
	phi := func(x Tensor) Tensor { return x.MatMul(a.Features.T()).ReLU().Shift(1e-3) }
	blocks := a.Seqs.blocks()
	count := blocks.owners.Size(0)
	overSequence := func(x Tensor) Tensor {
		sums := a.Seqs.device.Zeros(a.Seqs.Len(), a.Heads, x.Size(2), x.Size(3))
		return sums.AddRows(blocks.owners, x).Rows(blocks.owners)
	}
	q, k, v := splitHeads(qkv.Rows(blocks.pad).Reshape(count, -1, qkv.Size(1)), a.Heads)
	q = phi(q)
	k = phi(k).Fill(blocks.padding.Reshape(count, 1, -1, 1), 0)
	numerator := q.MatMul(overSequence(k.T().MatMul(v)))
	denominator := q.MatMul(overSequence(k.SumOver(2).Reshape(count, a.Heads, -1, 1)))
	return joinHeads(numerator.Div(denominator)).Reshape(-1, qkv.Size(1)/3).Rows(blocks.unpad)
}

func (a FavorAttention) kernel(qkv Tensor) Tensor {
	d, offsets := qkv.Device(), a.Seqs.offsets32()
	if !d.launchesKernels() {
		return standIn(func(x []Tensor) Tensor { return a.plain(x[0]) }, qkv)
	}
	p := program{device: d, file: "favor.cu", name: "favor", width: a.Features.Size(1), features: a.Features.Size(0)}
	return own(C.ed_favor(p.compiled(), qkv.ptr(), offsets.ptr(), C.int64_t(a.Heads), a.Features.ptr()))
}
