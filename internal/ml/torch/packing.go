package torch

// #include "bridge.h"
import "C"

import (
	"math"

	"github.com/sugarme/gotch/libtch"
)

// Packing says how the rows of a matrix divide into sequences, none of them empty. Whatever index
// is made from it goes to the device once, however many layers use it.
type Packing struct {
	// Sequence i is the rows from Offsets[i] up to Offsets[i+1].
	Offsets []int64
	device  Device
	// made holds the indices so far, by name. shelf owns their tensors.
	made  map[any]any
	shelf Tensor
}

// Pack makes a packing for tensors on the device. It lasts as long as the current scope.
func (d Device) Pack(offsets ...int64) Packing {
	return Packing{Offsets: offsets, device: d, made: map[any]any{}, shelf: own(C.ed_shelf())}
}

// once returns what build gave when the packing was first asked for this name.
func once[T any](p Packing, name any, build func() T) T {
	made, ok := p.made[name].(T)
	if !ok {
		made = build()
		p.made[name] = made
	}
	return made
}

// shelve returns a handle on t that lasts as long as the packing, and not only as long as a layer's scope.
func (p Packing) shelve(t Tensor) Tensor {
	return Tensor{libtch.Ctensor(C.ed_shelve(p.shelf.ptr(), t.ptr()))}
}

// Len returns the number of sequences.
func (p Packing) Len() int { return len(p.Offsets) - 1 }

// Rows returns the number of rows in all.
func (p Packing) Rows() int { return int(p.Offsets[p.Len()]) }

func (p Packing) length(seq int) int64 { return p.Offsets[seq+1] - p.Offsets[seq] }

func (p Packing) longest() (longest int64) {
	for seq := range p.Len() {
		longest = max(longest, p.length(seq))
	}
	return longest
}

func (p Packing) offsets64() Tensor {
	return once(p, "offsets64", func() Tensor { return p.shelve(p.device.Ints(p.Offsets)) })
}

func (p Packing) offsets32() Tensor {
	return once(p, "offsets32", func() Tensor {
		return p.shelve(op(func(o *libtch.Ctensor) { libtch.AtgTotype(o, p.offsets64().c, kindInt32) }))
	})
}

// Index returns a vector with f(sequence, place in the sequence) for each row. A name must always come with the same f.
func (p Packing) Index(name string, f func(seq int, place int64) int64) Tensor {
	return once(p, name, func() Tensor {
		index := make([]int64, 0, p.Rows())
		for seq := range p.Len() {
			for place := range p.length(seq) {
				index = append(index, f(seq, place))
			}
		}
		return p.shelve(p.device.Ints(index))
	})
}

// Owners returns the number of each row's sequence.
func (p Packing) Owners() Tensor {
	return p.Index("owners", func(seq int, _ int64) int64 { return int64(seq) })
}

// First returns the first row of each sequence.
func (p Packing) First(x Tensor) Tensor { return x.Rows(p.offsets64().Narrow(0, 0, p.Len())) }

// Sum returns the sum of each sequence's rows, in float32.
func (p Packing) Sum(x Tensor) Tensor {
	return p.device.Zeros(p.Len(), x.Size(1)).AddRows(p.Owners(), x)
}

// Mean returns the mean of each sequence's rows, in float32.
func (p Packing) Mean(x Tensor) Tensor {
	lengths := once(p, "lengths", func() Tensor {
		lengths := make([]float32, p.Len())
		for seq := range lengths {
			lengths[seq] = float32(p.length(seq))
		}
		return p.shelve(p.device.Floats(lengths, p.Len(), 1))
	})
	return p.Sum(x).Div(lengths)
}

// Max returns the maximum of each sequence's rows.
func (p Packing) Max(x Tensor) Tensor {
	return p.First(p.Padded(x, func(x, padding Tensor) Tensor {
		top := x.Fill(padding, math.Inf(-1)).MaxOver(1).Reshape(x.Size(0), 1, -1)
		return top.Add(p.device.Zeros(1, x.Size(1), 1))
	}))
}

// Reverse returns x with the rows of each sequence in reverse order.
func (p Packing) Reverse(x Tensor) Tensor {
	return x.Rows(p.Index("reversed", func(seq int, place int64) int64 { return p.Offsets[seq+1] - 1 - place }))
}
