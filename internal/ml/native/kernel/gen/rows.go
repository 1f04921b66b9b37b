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
	write("Copy", "dst x", g.copyRows)
	write("Add", "dst x y", g.addRows)
	write("Mix", "dst x y a b", g.mix)
	write("ScaleRows", "dst x factors", g.scaleRows)
	write("Dots", "dots x y", g.dots)
	write("Dropout", "dst x mask", g.dropout)
	write("ScaleNorm", "dst x gain", g.scaleNorm)
	write("Adam", "weight first second gradient step", g.adam)
	write("GELU", "dst x", g.geluRows)
	write("GELUGradient", "dy x", g.geluGradient)
	write("LayerNorm", "dst x weight bias epsilon", g.layerNorm)
	write("LayerNormGradient", "dy x weight dWeight dBias epsilon", g.layerNormGradient)
	write("Softmax", "x scale", g.softmax)
	write("SoftmaxGradient", "dy y scale", g.softmaxGradient)
	write("Phi", "x", g.phi)
	write("PhiGradient", "dy y", g.phiGradient)
	write("LSTMCell", "hidden cell input forget candidate output", g.lstmCell)
	write("LSTMGradient", "dCell dHidden before input forget candidate output", g.lstmGradient)
	write("Pair", "dst x y", g.pair)
	if g.lanes <= kernel.StripRows {
		write("Transpose", "dst strip", g.transpose)
	} else {
		fields.WriteString("Transpose: transposeAVX2,\n")
	}
	g.declare("var rowwise%s = Rowwise{\n%s}\n", g.name, &fields)
}

// invert replaces x with 1/x.
func (g *generator) invert(x vector) {
	g.scoped(func() { g.binary(divide, x, g.constant(1), x) })
}

func (g *generator) copyRows() {
	g.eachRow([]string{"dst", "x"}, func(w walk) {
		w.eachVector("dst x", func(at []address) { g.store(at[0], g.loaded(at[1])) })
	})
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

func (g *generator) mix() {
	a, b := g.floatArgument("a"), g.floatArgument("b")
	g.eachRow([]string{"dst", "x", "y"}, func(w walk) {
		w.eachVector("dst x y", func(at []address) {
			sum := g.loaded(at[1])
			g.binary(multiply, sum, sum, a)
			g.multiplyAdd(sum, b, g.loaded(at[2]))
			g.store(at[0], sum)
		})
	})
}

func (g *generator) scaleRows() {
	factors := g.argument("factors_base")
	g.eachRow([]string{"dst", "x"}, func(w walk) {
		factor := g.newVector()
		g.broadcast(factor, at(factors, 0))
		w.scaleRow("dst", "x", factor)
		g.addConstant(factors, floatBytes)
	})
}

func (g *generator) dots() {
	dots := g.argument("dots_base")
	g.eachRow([]string{"x", "y"}, func(w walk) {
		g.storeFirstLane(at(dots, 0), w.dot("x", "y"))
		g.addConstant(dots, floatBytes)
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

// widths returns the number of x's columns, and the number of zeros that pad them.
func (g *generator) widths() (columns, padding vector) {
	columns, padding = g.newVector(), g.newVector()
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
	return columns, padding
}

// moments returns the mean of x's current row, and one over its standard deviation.
func (w walk) moments(columns, padding vector) (mean, inverse vector) {
	mean = w.fold(add, 0, "x", func(sum vector, at []address) { w.binary(add, sum, sum, w.loaded(at[0])) })
	w.binary(divide, mean, mean, columns)
	spread := w.fold(add, 0, "x", func(sum vector, at []address) {
		distance := w.loaded(at[0])
		w.binary(subtract, distance, distance, mean)
		w.multiplyAdd(sum, distance, distance)
	})
	w.scoped(func() {
		excess := w.newVector() // each zero of the padding has added the square of the mean
		w.binary(multiply, excess, mean, mean)
		w.binary(multiply, excess, excess, padding)
		w.binary(subtract, spread, spread, excess)
		w.withConstant(maximum, spread, 0)
		w.binary(divide, spread, spread, columns)
		w.binary(add, spread, spread, w.floatArgument("epsilon"))
	})
	w.unary(squareRoot, spread, spread)
	w.invert(spread)
	return mean, spread
}

// standardised returns (x − mean)·inverse as a new vector.
func (g *generator) standardised(x address, mean, inverse vector) vector {
	standard := g.loaded(x)
	g.binary(subtract, standard, standard, mean)
	g.binary(multiply, standard, standard, inverse)
	return standard
}

func (g *generator) layerNorm() {
	columns, padding := g.widths()
	g.eachRow([]string{"dst", "x"}, func(w walk) {
		mean, inverse := w.moments(columns, padding)
		w.eachVector("dst x weight bias", func(at []address) {
			result := g.loaded(at[3])
			g.multiplyAdd(result, g.standardised(at[1], mean, inverse), g.loaded(at[2]))
			g.store(at[0], result)
		})
	})
}

func (g *generator) scaleNorm() {
	gain := g.floatArgument("gain")
	g.eachRow([]string{"dst", "x"}, func(w walk) {
		length := w.dot("x", "x")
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
		top := w.fold(maximum, -math.MaxFloat32, "x", func(top vector, at []address) {
			g.binary(maximum, top, top, g.loaded(at[0]))
		})
		total := w.fold(add, 0, "x", func(total vector, at []address) {
			x := g.loaded(at[0])
			g.binary(subtract, x, x, top)
			g.binary(multiply, x, x, scale)
			g.withConstant(maximum, x, -mostExponent)
			g.exp2(x)
			g.binary(add, total, total, x)
			g.store(at[0], x)
		})
		g.invert(total)
		w.scaleRow("x", "x", total)
	})
}

func (g *generator) phi() {
	zero, floor := g.constant(0), g.constant(kernel.PhiFloor)
	g.eachRow([]string{"x"}, func(w walk) {
		w.eachVector("x", func(at []address) {
			x := g.loaded(at[0])
			g.binary(maximum, x, x, zero)
			g.binary(add, x, x, floor)
			g.store(at[0], x)
		})
	})
}

// gates loads the four gates of an LSTM, and applies their activations.
func (g *generator) gates(at []address) (input, forget, candidate, output vector) {
	input, forget, candidate, output = g.loaded(at[0]), g.loaded(at[1]), g.loaded(at[2]), g.loaded(at[3])
	g.sigmoid(input)
	g.sigmoid(forget)
	g.tanh(candidate)
	g.sigmoid(output)
	return input, forget, candidate, output
}

func (g *generator) lstmCell() {
	g.eachRow([]string{"hidden", "cell"}, func(w walk) {
		w.eachVector("hidden cell input forget candidate output", func(at []address) {
			input, forget, candidate, output := g.gates(at[2:])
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
