package kernel

import "math"

// A row in int8 is whole numbers from −MostLevel to MostLevel, which are its levels, times a step of its own.
// Products of levels are summed exactly, so every set gives the same sums.
const (
	MostLevel = 127
	// LeastPeak keeps a row of zeros from having a step of zero.
	LeastPeak = 1e-30
)

// Int8Product is a set's matrix product in int8.
type Int8Product struct {
	// tiles is laid out as in [Product].
	tiles    [][]func(Int8Tile)
	quantize func(dst Levels, x Matrix)
	// perWord is the number of an input's levels in 32 bits, which one instruction multiplies and adds.
	perWord int
	// offset is added to every level of the input, for an instruction that takes them unsigned.
	offset int32
}

// Levels is the input of a product, in a layout that only its [Int8Product] knows.
type Levels struct {
	Words []uint32
	// Stride is the number of words from one row to the next.
	Stride int
	Steps  []float32
}

// RowRange returns n rows, from start.
func (l Levels) RowRange(start, n int) Levels {
	return Levels{Words: l.Words[start*l.Stride:][:n*l.Stride], Stride: l.Stride, Steps: l.Steps[start:][:n]}
}

// Int8Panel is the weights of some outputs. For each word of the input, Levels has every output's levels for that word.
type Int8Panel struct {
	Levels []int8
	Steps  []float32
	// Offsets has, for each output, what cancels the offset of the input.
	Offsets []int32
}

// Int8Tile is one call of a kernel: C = (A·B + Offsets)·(RowSteps·ColumnSteps) + Bias. Strides are in bytes.
type Int8Tile struct {
	A                              *uint32
	B                              *int8
	Offsets                        *int32
	C, RowSteps, ColumnSteps, Bias *float32
	// Depth is in words.
	Depth               int
	ARowStride, CStride int
	Prefetch            uintptr
	PrefetchStep        int
	// The kernel takes so many tiles, one below another, and moves each pointer on between them.
	Count                                    int
	NextA, NextC, NextRowSteps, NextPrefetch int
}

// PanelWidth is the number of outputs in a panel.
func (p *Int8Product) PanelWidth() int { return len(p.tiles) * Group }

// Words returns the number of words that hold a row of so many columns.
func (p *Int8Product) Words(columns int) int { return Padded(columns) / p.perWord }

// Quantize rounds each row of x.
func (p *Int8Product) Quantize(dst Levels, x Matrix) {
	if dst.Stride < p.Words(x.Columns) {
		panic("kernel: no room for the levels")
	}
	p.quantize(dst.RowRange(0, x.Rows), x)
}

// Multiply sets c to a·b + bias. Next is the levels of the following call's panel.
func (p *Int8Product) Multiply(c Matrix, bias []float32, a Levels, b Int8Panel, next []int8) {
	width := Padded(c.Columns)
	depth := len(b.Levels) / (width * p.perWord)
	if width != len(b.Steps) || width > len(bias) || depth > a.Stride {
		panic("kernel: the shapes of a product don't fit")
	}
	a = a.RowRange(0, c.Rows)
	rows := cutRows(c.Rows, len(p.tiles[0]))
	prefetchStep := len(next) / (rows.count() * depth)
	for _, run := range rows {
		if run.count == 0 {
			continue
		}
		p.tiles[width/Group-1][run.height-1](Int8Tile{
			A:            &a.Words[run.row*a.Stride],
			B:            &b.Levels[0],
			Offsets:      &b.Offsets[0],
			C:            &c.Data[run.row*c.Stride],
			RowSteps:     &a.Steps[run.row],
			ColumnSteps:  &b.Steps[0],
			Bias:         &bias[0],
			Depth:        depth,
			ARowStride:   a.Stride * floatBytes,
			CStride:      c.Stride * floatBytes,
			Prefetch:     addressOf(&next[0]) + uintptr(run.tile*prefetchStep*depth),
			PrefetchStep: prefetchStep,
			Count:        run.count,
			NextA:        run.height * a.Stride * floatBytes,
			NextC:        run.height * c.Stride * floatBytes,
			NextRowSteps: run.height * floatBytes,
			NextPrefetch: prefetchStep * depth,
		})
	}
}

// Pack rounds the weights of up to [Int8Product.PanelWidth] outputs, which have a row each.
// dst is zeros, with room for [Padded] outputs of [Padded] inputs.
func (p *Int8Product) Pack(dst []int8, weights Matrix) Int8Panel {
	width := Padded(weights.Rows)
	panel := Int8Panel{Steps: make([]float32, width), Offsets: make([]int32, width)}
	panel.Levels = dst[:width*Padded(weights.Columns)]
	for output := range weights.Rows {
		p.packRow(panel, output, weights.Row(output))
	}
	return panel
}

func (p *Int8Product) packRow(panel Int8Panel, output int, weights []float32) {
	step, factor := stepOf(weights)
	panel.Steps[output] = step
	skip := (len(panel.Steps) - 1) * p.perWord
	at, left := output*p.perWord, p.perWord
	var sum int32
	for _, weight := range weights {
		level := nearest(weight * factor)
		panel.Levels[at] = int8(level)
		sum += level
		at++
		left--
		if left == 0 {
			at += skip
			left = p.perWord
		}
	}
	panel.Offsets[output] = -p.offset * sum
}

// stepOf returns a row's step, and the factor that turns its values into levels.
func stepOf(row []float32) (step, factor float32) {
	const magnitude = 1<<31 - 1
	peakBits := math.Float32bits(LeastPeak) // the bits of positive numbers are in the numbers' own order
	for _, x := range row {
		peakBits = max(peakBits, math.Float32bits(x)&magnitude)
	}
	peak := math.Float32frombits(peakBits)
	return peak / MostLevel, MostLevel / peak
}

// nearest rounds a number below 2²², and a half to the even side, as vector instructions do.
func nearest(x float32) int32 {
	const shift = 3 << 22 // a float32 of this size has no bits left for a fraction
	return int32(math.Float32bits(float32(x)+shift) - math.Float32bits(shift))
}
