package main

import "github.com/edscore-go/edscore/internal/ml/native/kernel"

func (g *generator) pair() {
	halfStep, highHalf := g.bits(kernel.HalfStep), g.bits(kernel.HighHalf)
	g.eachRow([]string{"dst", "x", "y"}, func(w walk) {
		w.eachVector("dst x y", func(at []address) {
			low, high := g.loaded(at[1]), g.loaded(at[2])
			g.binary(addInts, low, low, halfStep)
			g.shift(shiftDown, low, low, 16)
			g.binary(addInts, high, high, halfStep)
			g.binary(and, high, high, highHalf)
			g.binary(exclusiveOr, low, low, high)
			g.store(at[0], low)
		})
	})
}

// quad is the number of lanes within which a machine zips.
const quad = 4

// transpose takes four columns of the strip at a time.
func (g *generator) transpose() {
	rows := []register{g.argument("strip_Data_base")}
	for len(rows) < kernel.StripRows {
		next := g.copyOf(rows[len(rows)-1])
		g.advance(next, "strip_Stride")
		rows = append(rows, next)
	}
	dst, stride := g.argument("dst_Data_base"), g.argument("dst_Stride")
	g.shiftLeft(stride, 2)
	g.loop(g.argument("strip_Columns"), kernel.Group, func() {
		for column := 0; column < kernel.Group; column += quad {
			g.scoped(func() {
				var squares [][quad]vector
				for first := 0; first < len(rows); first += g.lanes {
					squares = append(squares, g.transposedQuads(rows[first:][:g.lanes], column))
				}
				for j := range quad {
					for i, square := range squares {
						g.store(at(dst, i*g.lanes*floatBytes), square[j])
					}
					g.addRegister(dst, stride)
				}
			})
		}
		for _, row := range rows {
			g.addConstant(row, kernel.Group*floatBytes)
		}
	})
}

// transposedQuads returns a vector for each of four columns, with a lane for each row. Zipping twice transposes.
func (g *generator) transposedQuads(rows []register, column int) (x [quad]vector) {
	for i := range x {
		var from []address
		for row := i; row < len(rows); row += quad {
			from = append(from, at(rows[row], column*floatBytes))
		}
		x[i] = g.newVector()
		g.gather(x[i], from)
	}
	zip := func(dst, from [quad]vector) {
		for i := range quad / 2 {
			g.binary(zipLow, dst[2*i], from[i], from[i+quad/2])
			g.binary(zipHigh, dst[2*i+1], from[i], from[i+quad/2])
		}
	}
	g.scoped(func() {
		zipped := [quad]vector{g.newVector(), g.newVector(), g.newVector(), g.newVector()}
		zip(zipped, x)
		zip(x, zipped)
	})
	return x
}

// quantize rounds each row of x to levels, and notes its step.
func (g *generator) quantize() {
	levels, steps := g.argument("dst_Words_base"), g.argument("dst_Steps_base")
	most := g.constant(kernel.MostLevel)
	g.eachRow([]string{"x"}, func(w walk) {
		peak := g.constant(kernel.LeastPeak)
		w.eachVector("x", func(at []address) { g.binary(maximum, peak, peak, g.magnitude(g.loaded(at[0]))) })
		g.acrossLanes(maximum, peak)
		step, factor := g.newVector(), g.newVector()
		g.binary(divide, step, peak, most)
		g.binary(divide, factor, most, peak)
		g.storeFirstLane(at(steps, 0), step)

		next := g.copyOf(levels)
		w.eachVector("x", func(from []address) {
			x := g.loaded(from[0])
			g.binary(multiply, x, x, factor)
			g.unary(toNearestInt, x, x)
			g.storeLevels(at(next, 0), x, g.newVector())
			g.addConstant(next, g.lanes*floatBytes/g.levelsPerWord)
		})
		g.addConstant(steps, floatBytes)
		g.advance(levels, "dst_Stride")
	})
}
