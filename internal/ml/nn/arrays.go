package nn

import (
	"strings"

	"github.com/edscore-go/edscore/internal/ml/weights"
)

// Arrays holds weights by name, on the host.
type Arrays = map[string]weights.Array

// NewArray gives some values a shape.
func NewArray(values []float32, shape []int) weights.Array {
	array := weights.Array{Data: values}
	for _, size := range shape {
		array.Shape = append(array.Shape, int64(size))
	}
	return array
}

// Count returns the number of values in a shape.
func Count(shape []int) int {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return count
}

// matrix gives some values the shape of a matrix with so many columns.
func matrix(values []float32, columns int) weights.Array {
	return NewArray(values, []int{len(values) / columns, columns})
}

// Below returns the arrays whose names start with prefix, without it, or nil if there are none.
func Below(arrays Arrays, prefix string) Arrays {
	var below Arrays
	for name, array := range arrays {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			if below == nil {
				below = Arrays{}
			}
			below[rest] = array
		}
	}
	return below
}

// Put adds arrays to dst with prefix before their names.
func Put(dst Arrays, prefix string, arrays Arrays) {
	for name, array := range arrays {
		dst[prefix+name] = array
	}
}

// LinearArrays names the weights of a linear layer, which has a row and a bias for each output.
func LinearArrays(weight, bias []float32) Arrays {
	return Arrays{"weight": matrix(weight, len(weight)/len(bias)), "bias": NewArray(bias, []int{len(bias)})}
}
