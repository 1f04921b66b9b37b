package weights

import (
	"errors"
	"fmt"

	"github.com/nlpodyssey/gopickle/types"
)

// A view is a PyTorch tensor: a strided window on a storage.
type view struct {
	storage        *storage
	offset         int64
	shape, strides []int64
}

// newView takes the arguments of torch._utils._rebuild_tensor.
func newView(args []any) any {
	integers := func(tuple any) []int64 {
		values := []int64{}
		for _, value := range *tuple.(*types.Tuple) {
			values = append(values, int64(value.(int)))
		}
		return values
	}
	return &view{args[0].(*storage), int64(args[1].(int)), integers(args[2]), integers(args[3])}
}

// array returns the view's elements in row-major order, copying only if they aren't already so.
// A stride of zero lets a view outgrow its storage, so limit bounds the number of elements.
func (v *view) array(limit int64) (Array, error) {
	count, err := elements(v.shape)
	switch {
	case err != nil:
		return Array{}, err
	case count == 0:
		return Array{Shape: v.shape, Data: []float32{}}, nil
	case !v.storage.found:
		return Array{}, errors.New("its data is missing")
	case count > limit || !v.inside():
		return Array{}, fmt.Errorf("shape %v with strides %v doesn't fit its storage", v.shape, v.strides)
	case v.contiguous():
		return Array{Shape: v.shape, Data: v.storage.data[v.offset : v.offset+count : v.offset+count]}, nil
	}
	return Array{Shape: v.shape, Data: v.gather(make([]float32, 0, count), 0, v.offset)}, nil
}

// inside reports whether every element of a non-empty view lies in its storage.
func (v *view) inside() bool {
	if len(v.strides) != len(v.shape) || v.offset < 0 || v.offset >= v.storage.count {
		return false
	}
	room := v.storage.count - 1 - v.offset
	for axis, stride := range v.strides {
		steps := v.shape[axis] - 1
		if stride < 0 || steps > 0 && stride > room/steps {
			return false
		}
		room -= steps * stride
	}
	return true
}

func (v *view) contiguous() bool {
	want := int64(1)
	for axis := len(v.shape) - 1; axis >= 0; axis-- {
		if v.shape[axis] > 1 && v.strides[axis] != want {
			return false
		}
		want *= v.shape[axis]
	}
	return true
}

func (v *view) gather(out []float32, axis int, at int64) []float32 {
	if axis == len(v.shape) {
		return append(out, v.storage.data[at])
	}
	for i := range v.shape[axis] {
		out = v.gather(out, axis+1, at+i*v.strides[axis])
	}
	return out
}
