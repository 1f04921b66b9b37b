package kernel

import (
	"math"
	"unsafe"
)

// The plain kernels take one row of one group at a time.
var (
	plainFloat = Product{tiles: tilesOf(floatTile), rowwise: &plainRowwise}
	plainBF16  = Product{tiles: tilesOf(bf16Tile), rowwise: &plainRowwise, paired: true}
	plainInt8  = Int8Product{tiles: [][]func(Int8Tile){{int8Tiles}}, quantize: quantize, perWord: 4}
)

// at returns the T that is so many bytes after p. Multiply has checked the bounds.
func at[T, From any](p *From, bytes int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), bytes)) // A tile has pointers, as assembly needs them.
}

// tilesOf returns tiles of one row. Their panels are as wide as AVX-512's, so that any processor tests that layout.
func tilesOf(group func(Tile)) [][]func(Tile) {
	tile := func(groups int) func(Tile) {
		return func(first Tile) {
			for i := range first.Count {
				for offset := 0; offset < groups*Group*floatBytes; offset += Group * floatBytes {
					t := first
					t.A, t.B = at[float32](t.A, i*t.NextA), at[float32](t.B, i*t.NextB+offset)
					t.C, t.Start = at[float32](t.C, i*t.NextC+offset), at[float32](t.Start, i*t.NextStart+offset)
					group(t)
				}
			}
		}
	}
	return [][]func(Tile){{tile(1)}, {tile(2)}}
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

// HighHalf is the bits of a word that hold its second bfloat16 value.
const HighHalf = 0xffff0000

func bf16Tile(t Tile) {
	first := func(word uint32) float32 { return math.Float32frombits(word << 16) }
	second := func(word uint32) float32 { return math.Float32frombits(word & HighHalf) }
	sums := *at[[Group]float32](t.Start, 0)
	for k := range t.Depth {
		a := *at[uint32](t.A, k*t.AColumnStride)
		for j, b := range at[[Group]uint32](t.B, k*t.BStride) {
			sums[j] += first(a) * first(b)
			sums[j] += second(a) * second(b)
		}
	}
	*at[[Group]float32](t.C, 0) = sums
}

// HalfStep is half the distance between neighbouring bfloat16 values, in the bits of a float32.
const HalfStep = 0x8000

// pair rounds x and y to bfloat16, and sets each word of dst to the two.
func pair(dst, x, y Matrix) {
	for i := range dst.Rows {
		out, first, second := dst.PaddedRow(i), x.PaddedRow(i), y.PaddedRow(i)
		for j := range out {
			low, high := math.Float32bits(first[j])+HalfStep, math.Float32bits(second[j])+HalfStep
			out[j] = math.Float32frombits(low>>16 | high&HighHalf)
		}
	}
}

// transpose sets the first [StripRows] columns of dst to the rows of a strip, whose columns are whole groups.
func transpose(dst, strip Matrix) { dst.Paste(0, StripRows, strip.Factor().T()) }

func int8Tiles(first Int8Tile) {
	for i := range first.Count {
		t := first
		t.A, t.C = at[uint32](t.A, i*t.NextA), at[float32](t.C, i*t.NextC)
		t.RowSteps = at[float32](t.RowSteps, i*t.NextRowSteps)
		int8Tile(t)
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
