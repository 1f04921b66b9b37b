package main

import (
	"math"
	"slices"
)

// Polynomials, from the constant term up. Each was fitted to make its greatest error least.
var (
	// powerOfTwo is 2^x for x from −½ to ½, with a relative error below 1e-7.
	powerOfTwo = []float32{1.00000007, 0.693146967, 0.240221196, 0.0555071351, 0.00967554853, 0.00132764054}
	// normalTail is log₂ Φ(−t) for t from 0 to tailEnd. The error that it leaves in t·Φ(−t) is below 1e-7.
	normalTail = []float32{
		-0.999993057, -1.15120173, -0.458770886, -0.053412214, 0.00808078405, -0.000769239437, 3.30949926e-05,
	}
)

const (
	tailEnd = 6
	// mostExponent keeps a power of two, and the products that it goes into, clear of the slow subnormal numbers.
	mostExponent = 64
)

// polynomial returns a new vector, by Horner's rule.
func (g *generator) polynomial(x vector, coefficients []float32) vector {
	// The sum moves between two registers, and ends in the first.
	pair := [2]vector{g.newVector()}
	g.scoped(func() {
		pair[1] = g.newVector()
		for i, coefficient := range slices.Backward(coefficients) {
			g.setBits(pair[i%2], math.Float32bits(coefficient))
			if i < len(coefficients)-1 {
				g.multiplyAdd(pair[i%2], pair[(i+1)%2], x)
			}
		}
	})
	return pair[0]
}

// exp2 replaces x with 2^x. The magnitude of x must be at most mostExponent.
func (g *generator) exp2(x vector) {
	g.scoped(func() {
		whole, rounded := g.newVector(), g.newVector()
		g.unary(toNearestInt, whole, x)
		g.unary(toFloat, rounded, whole)
		g.binary(subtract, x, x, rounded)
		g.shift(shiftUp, whole, whole, 23) // to where a float32 has its exponent
		g.binary(addInts, x, g.polynomial(x, powerOfTwo), whole)
	})
}

// magnitude returns |x| as a new vector.
func (g *generator) magnitude(x vector) vector {
	v := g.bits(1<<31 - 1)
	g.binary(and, v, v, x)
	return v
}

// gelu replaces x with x·Φ(x), which is max(x, 0) − |x|·Φ(−|x|).
func (g *generator) gelu(x vector) {
	g.scoped(func() {
		t := g.magnitude(x)
		g.withConstant(minimum, t, tailEnd)
		tail := g.polynomial(t, normalTail)
		g.exp2(tail)
		g.binary(multiply, tail, tail, t)
		g.withConstant(maximum, x, 0)
		g.binary(subtract, x, x, tail)
	})
}

// geluSlope replaces x with Φ(x) + x·Φ′(x). With t = |x|, that lies ½ − Φ(−t) + t·Φ′(t) from ½, on x's side.
func (g *generator) geluSlope(x vector) {
	g.scoped(func() {
		t := g.magnitude(x)
		g.binary(exclusiveOr, x, x, t) // which leaves the sign
		g.withConstant(minimum, t, tailEnd)
		tail := g.polynomial(t, normalTail)
		g.exp2(tail)
		density := g.constant(-math.Log2E / 2)
		g.binary(multiply, density, density, t)
		g.binary(multiply, density, density, t)
		g.exp2(density)
		g.withConstant(multiply, t, 1/(math.Sqrt2*math.SqrtPi))
		distance := g.constant(0.5)
		g.binary(subtract, distance, distance, tail)
		g.multiplyAdd(distance, t, density)
		g.binary(exclusiveOr, x, x, distance)
		g.withConstant(add, x, 0.5)
	})
}

// keepAbove zeroes the lanes of x in which a is not above b. Those two are whole numbers below 2³¹. It changes a.
func (g *generator) keepAbove(x, a, b vector) {
	g.binary(subtractInts, a, b, a)
	g.shift(shiftDownSigned, a, a, 31)
	g.binary(and, x, x, a)
}

// logistic replaces x with height / (1 + e^(−slope·x)).
func (g *generator) logistic(x vector, height, slope float32) {
	g.withConstant(multiply, x, -slope*math.Log2E)
	g.withConstant(maximum, x, -mostExponent)
	g.withConstant(minimum, x, mostExponent)
	g.exp2(x)
	g.withConstant(add, x, 1)
	g.scoped(func() { g.binary(divide, x, g.constant(height), x) })
}

func (g *generator) sigmoid(x vector) { g.logistic(x, 1, 1) }

func (g *generator) tanh(x vector) {
	g.logistic(x, 2, 2)
	g.withConstant(subtract, x, 1)
}

// acrossLanes leaves the sum or the maximum of x's lanes in each of them.
func (g *generator) acrossLanes(op operation, x vector) {
	g.scoped(func() { g.reduce(op, x, g.newVector()) })
}
