package torch

// #include "bridge.h"
import "C"

import "math"

// SoftmaxAttention is multi-head softmax(qkᵀ/√d)·v within each sequence.
type SoftmaxAttention struct {
	Seqs   Packing
	Heads  int
	Causal bool
	// Dropout applies to the attention weights.
	Dropout Dropout
}

// mostInGrid is the most sequences that libtorch's kernels for attention can launch at once.
const mostInGrid = 65535

// Apply attends. A row of qkv holds every head's query, then every key, then every value.
func (a SoftmaxAttention) Apply(qkv Tensor) Tensor {
	// libtorch's kernels read heads in pieces of 16 bytes. Above 192, flash attention's gradients need certain cards.
	width := qkv.Size(1) / 3 / a.Heads
	suits := width%8 == 0 && width <= 192 && a.Seqs.Len() <= mostInGrid
	switch d := qkv.Device(); {
	case suits && d.runs(flashAttention):
		return a.flash(qkv)
	case suits && d.runs(efficientAttention):
		return a.efficient(qkv)
	}
	return a.plain(qkv)
}

func (a SoftmaxAttention) plain(qkv Tensor) Tensor {
	return a.perHead(qkv, func(q, k, v, padding Tensor, dropout Dropout) Tensor {
		scores := q.MatMul(k.T()).Scale(1 / math.Sqrt(float64(q.Size(3))))
		scores = scores.Fill(padding.T(), math.Inf(-1))
		if a.Causal {
			scores = scores.Fill(a.Seqs.later(q.Size(2)), math.Inf(-1))
		}
		return dropout.Apply(scores.Softmax()).MatMul(v)
	})
}

func (a SoftmaxAttention) flash(qkv Tensor) Tensor {
	offsets := a.Seqs.offsets32()
	if qkv.Device() == CPU {
		return a.standIn(qkv)
	}
	return own(C.ed_flash_attention(qkv.BFloat16().ptr(), offsets.ptr(), C.int64_t(a.Seqs.longest()),
		C.int64_t(a.Heads), C.int(flag(a.Causal)), C.double(a.Dropout.Rate), C.uint64_t(a.Dropout.Seed)))
}

// efficient is memory-efficient attention in float32. Its dropout is wrong on packed rows, so that needs padding.
func (a SoftmaxAttention) efficient(qkv Tensor) Tensor {
	qkv = qkv.Float()
	if a.Dropout.Rate > 0 {
		return a.perHead(qkv, func(q, k, v, padding Tensor, dropout Dropout) Tensor {
			return own(C.ed_padded_attention(q.ptr(), k.ptr(), v.ptr(), padding.ptr(),
				C.int(flag(a.Causal)), C.double(dropout.Rate), C.uint64_t(dropout.Seed)))
		})
	}
	offsets := a.Seqs.offsets32()
	if qkv.Device() == CPU {
		return a.standIn(qkv)
	}
	return own(C.ed_efficient_attention(qkv.ptr(), offsets.ptr(), C.int64_t(a.Seqs.longest()),
		C.int64_t(a.Heads), C.int(flag(a.Causal))))
}

func (a SoftmaxAttention) standIn(qkv Tensor) Tensor {
	return standIn(func(x []Tensor) Tensor { return a.plain(x[0]) }, qkv)
}

// perHead calls attend on each padded group of sequences, with padding shaped [sequences, 1, positions, 1].
func (a SoftmaxAttention) perHead(qkv Tensor, attend func(q, k, v, padding Tensor, dropout Dropout) Tensor) Tensor {
	dropout := a.Dropout
	return a.Seqs.Padded(qkv, func(x, padding Tensor) Tensor {
		dropout.Seed++
		q, k, v := splitHeads(x, a.Heads)
		return joinHeads(attend(q, k, v, padding.Reshape(x.Size(0), 1, -1, 1), dropout))
	})
}

// splitHeads turns [sequences, positions, qkv] into q, k and v, each shaped [sequences, heads, positions, width].
func splitHeads(x Tensor, heads int) (q, k, v Tensor) {
	sequences, positions, inner := x.Size(0), x.Size(1), x.Size(2)/3
	part := func(i int) Tensor {
		return x.Narrow(2, i*inner, inner).Reshape(sequences, positions, heads, -1).Permute(0, 2, 1, 3)
	}
	return part(0), part(1), part(2)
}

// joinHeads turns [sequences, heads, positions, width] into [sequences, positions, heads·width].
func joinHeads(x Tensor) Tensor { return x.Permute(0, 2, 1, 3).Reshape(x.Size(0), x.Size(2), -1) }
