package kernel

import "unsafe"

// The plain tiles are one row of one group.
var (
	plainFloat = FloatProduct{tiles: [][]func(Tile){{floatTile}}}
	plainInt8  = Int8Product{tiles: [][]func(Int8Tile){{int8Tile}}, quantize: quantize, perWord: 4}
)

// at returns the T that is so many bytes after p. Multiply has checked the bounds.
func at[T, From any](p *From, bytes int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), bytes)) // A tile has pointers, as assembly needs them.
}

// floatTile takes eight columns at a time, in variables that the compiler keeps in registers.
func floatTile(t Tile) {
	type eight = [8]float32
	for offset := 0; offset < Group*floatBytes; offset += 8 * floatBytes {
		start := at[eight](t.Start, offset)
		c0, c1, c2, c3 := start[0], start[1], start[2], start[3]
		c4, c5, c6, c7 := start[4], start[5], start[6], start[7]
		for k := range t.Depth {
			a := *at[float32](t.A, k*t.AColumnStride)
			b := at[eight](t.B, k*t.BStride+offset)
			c0, c1, c2, c3 = c0+a*b[0], c1+a*b[1], c2+a*b[2], c3+a*b[3]
			c4, c5, c6, c7 = c4+a*b[4], c5+a*b[5], c6+a*b[6], c7+a*b[7]
		}
		*at[eight](t.C, offset) = eight{c0, c1, c2, c3, c4, c5, c6, c7}
	}
}

func int8Tile(t Int8Tile) {
	type word = [4]int8
	var sums [Group]int32
	for k := range t.Depth {
		a := at[word](t.A, k*len(word{}))
		a0, a1, a2, a3 := int32(a[0]), int32(a[1]), int32(a[2]), int32(a[3])
		weights := at[[Group]word](t.B, k*Group*len(word{}))
		for j := range weights {
			b := &weights[j]
			sums[j] += a0*int32(b[0]) + a1*int32(b[1]) + a2*int32(b[2]) + a3*int32(b[3])
		}
	}
	type group = [Group]float32
	c, steps, bias := at[group](t.C, 0), at[group](t.ColumnSteps, 0), at[group](t.Bias, 0)
	for j, sum := range sums {
		c[j] = float32(sum)*(*t.RowSteps*steps[j]) + bias[j]
	}
}

func quantize(dst Levels, x Matrix) {
	for i := range x.Rows {
		step, factor := stepOf(x.Row(i))
		dst.Steps[i] = step
		for j, value := range x.PaddedRow(i) {
			*at[int8](&dst.Words[i*dst.Stride], j) = int8(nearest(value * factor))
		}
	}
}
