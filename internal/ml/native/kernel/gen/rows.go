package main

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// rowwise writes the kernels of kernel.Rowwise. Their plain versions say what they compute.
func (g *generator) rowwise() {
	var fields strings.Builder
	write := func(field, parameters string, body func()) {
		f, _ := reflect.TypeFor[kernel.Rowwise]().FieldByName(field)
		name := g.function(strings.ToLower(field), f.Type, strings.Fields(parameters), body)
		fmt.Fprintf(&fields, "%s: %s,\n", field, name)
	}
	write("Add", "dst x y", g.addRows)
	write("GELU", "dst x", g.geluRows)
	write("LayerNorm", "dst x weight bias epsilon", g.layerNorm)
	write("ScaleNorm", "dst x gain", g.scaleNorm)
	write("Softmax", "x scale", g.softmax)
	write("Phi", "x", g.phi)
	write("NormalizedPhi", "x totals", g.normalizedPhi)
	write("LSTMCell", "hidden cell input forget candidate output", g.lstmCell)
	g.declare("var rowwise%s = Rowwise{\n%s}\n", g.name, &fields)
}

// walk is a loop over the rows of some matrices of one shape.
type walk struct {
	*generator
	shape string
	// rows points at the current row of each matrix.
	rows map[string]register
}

// eachRow repeats body for each row of the named matrices. The first of them gives the shape.
func (g *generator) eachRow(matrices []string, body func(w walk)) {
	w := walk{generator: g, shape: matrices[0], rows: map[string]register{}}
	for _, name := range matrices {
		w.rows[name] = g.argument(name + "_Data_base")
	}
	g.loop(g.argument(w.shape+"_Rows"), 1, func() {
		g.scoped(func() { body(w) })
		for _, name := range matrices {
			g.advance(w.rows[name], name+"_Stride")
		}
	})
}

// advance moves a pointer by a stride that is given in floats.
func (g *generator) advance(pointer register, stride string) {
	g.scoped(func() {
		bytes := g.argument(stride)
		g.shiftLeft(bytes, 2)
		g.addRegister(pointer, bytes)
	})
}

// eachVector repeats body for each vector of the current row, padding included. The
// operands are matrices of the walk or slices, and body gets the address of each.
func (w walk) eachVector(operands string, body func(at []address)) {
	w.scoped(func() {
		var pointers []register
		for _, name := range strings.Fields(operands) {
			if row, ok := w.rows[name]; ok {
				pointers = append(pointers, w.copyOf(row))
			} else {
				pointers = append(pointers, w.argument(name+"_base"))
			}
		}
		w.loop(w.argument(w.shape+"_Columns"), kernel.Group, func() {
			for lane := 0; lane < kernel.Group; lane += w.lanes {
				var addresses []address
				for _, pointer := range pointers {
					addresses = append(addresses, at(pointer, lane*floatBytes))
				}
				w.scoped(func() { body(addresses) })
			}
			for _, pointer := range pointers {
				w.addConstant(pointer, kernel.Group*floatBytes)
			}
		})
	})
}

// scaleRow sets the current row of dst to that of x, times a factor.
func (w walk) scaleRow(dst, x string, factor vector) {
	w.eachVector(dst+" "+x, func(at []address) {
		value := w.loaded(at[1])
		w.binary(multiply, value, value, factor)
		w.store(at[0], value)
	})
}

// invert replaces x with 1/x.
func (g *generator) invert(x vector) {
	g.scoped(func() { g.binary(divide, x, g.constant(1), x) })
}

func (g *generator) addRows() {
	g.eachRow([]string{"dst", "x", "y"}, func(w walk) {
		w.eachVector("dst x y", func(at []address) {
			sum := g.loaded(at[1])
			g.binary(add, sum, sum, g.loaded(at[2]))
			g.store(at[0], sum)
		})
	})
}

func (g *generator) geluRows() {
	g.eachRow([]string{"dst", "x"}, func(w walk) {
		w.eachVector("dst x", func(at []address) {
			x := g.loaded(at[1])
			g.gelu(x)
			g.store(at[0], x)
		})
	})
}

func (g *generator) layerNorm() {
	columns, padding := g.newVector(), g.newVector()
	g.scoped(func() {
		count := g.argument("x_Columns")
		g.broadcastRegister(columns, count)
		g.unary(toFloat, columns, columns)
		g.addConstant(count, kernel.Group-1)
		g.andConstant(count, -kernel.Group)
		g.broadcastRegister(padding, count)
		g.unary(toFloat, padding, padding)
		g.binary(subtract, padding, padding, columns)
	})
	g.eachRow([]string{"dst", "x"}, func(w walk) {
		mean := g.constant(0)
		w.eachVector("x", func(at []address) { g.binary(add, mean, mean, g.loaded(at[0])) })
		g.acrossLanes(add, mean)
		g.binary(divide, mean, mean, columns)

		spread := g.constant(0)
		w.eachVector("x", func(at []address) {
			distance := g.loaded(at[0])
			g.binary(subtract, distance, distance, mean)
			g.multiplyAdd(spread, distance, distance)
		})
		g.acrossLanes(add, spread)
		excess := g.newVector() // each zero of the padding has added the square of the mean
		g.binary(multiply, excess, mean, mean)
		g.binary(multiply, excess, excess, padding)
		g.binary(subtract, spread, spread, excess)
		g.withConstant(maximum, spread, 0)
		g.binary(divide, spread, spread, columns)
		g.binary(add, spread, spread, g.floatArgument("epsilon"))
		g.unary(squareRoot, spread, spread)
		g.invert(spread)

		w.eachVector("dst x weight bias", func(at []address) {
			standard, result := g.loaded(at[1]), g.loaded(at[3])
			g.binary(subtract, standard, standard, mean)
			g.binary(multiply, standard, standard, spread)
			g.multiplyAdd(result, standard, g.loaded(at[2]))
			g.store(at[0], result)
		})
	})
}

func (g *generator) scaleNorm() {
	gain := g.floatArgument("gain")
	g.eachRow([]string{"dst", "x"}, func(w walk) {
		length := g.constant(0)
		w.eachVector("x", func(at []address) {
			x := g.loaded(at[0])
			g.multiplyAdd(length, x, x)
		})
		g.acrossLanes(add, length)
		g.unary(squareRoot, length, length)
		g.withConstant(maximum, length, kernel.LeastLength)
		factor := g.newVector()
		g.binary(divide, factor, gain, length)
		w.scaleRow("dst", "x", factor)
	})
}

func (g *generator) softmax() {
	scale := g.floatArgument("scale")
	g.withConstant(multiply, scale, math.Log2E)
	g.eachRow([]string{"x"}, func(w walk) {
		top := g.constant(-math.MaxFloat32)
		w.eachVector("x", func(at []address) { g.binary(maximum, top, top, g.loaded(at[0])) })
		g.acrossLanes(maximum, top)

		total := g.constant(0)
		w.eachVector("x", func(at []address) {
			x := g.loaded(at[0])
			g.binary(subtract, x, x, top)
			g.binary(multiply, x, x, scale)
			g.withConstant(maximum, x, -mostExponent)
			g.exp2(x)
			g.binary(add, total, total, x)
			g.store(at[0], x)
		})
		g.acrossLanes(add, total)
		g.invert(total)
		w.scaleRow("x", "x", total)
	})
}

// phiInPlace replaces the vector at an address with its φ, and returns that too.
func (g *generator) phiInPlace(place address) vector {
	x := g.loaded(place)
	g.withConstant(maximum, x, 0)
	g.withConstant(add, x, kernel.PhiFloor)
	g.store(place, x)
	return x
}

func (g *generator) phi() {
	g.eachRow([]string{"x"}, func(w walk) {
		w.eachVector("x", func(at []address) { g.phiInPlace(at[0]) })
	})
}

func (g *generator) normalizedPhi() {
	g.eachRow([]string{"x"}, func(w walk) {
		denominator := g.constant(0)
		w.eachVector("x totals", func(at []address) {
			phi := g.phiInPlace(at[0])
			g.multiplyAdd(denominator, phi, g.loaded(at[1]))
		})
		g.acrossLanes(add, denominator)
		g.invert(denominator)
		w.scaleRow("x", "x", denominator)
	})
}

func (g *generator) lstmCell() {
	g.eachRow([]string{"hidden", "cell"}, func(w walk) {
		w.eachVector("hidden cell input forget candidate output", func(at []address) {
			input, forget, candidate, output := g.loaded(at[2]), g.loaded(at[3]), g.loaded(at[4]), g.loaded(at[5])
			g.sigmoid(input)
			g.sigmoid(forget)
			g.tanh(candidate)
			g.sigmoid(output)
			state := g.loaded(at[1])
			g.binary(multiply, state, state, forget)
			g.multiplyAdd(state, input, candidate)
			g.store(at[1], state)
			g.tanh(state)
			g.binary(multiply, state, state, output)
			g.store(at[0], state)
		})
	})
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
