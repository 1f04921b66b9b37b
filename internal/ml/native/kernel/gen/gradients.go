package main

import "github.com/edscore-go/edscore/internal/ml/native/kernel"

// storeProduct stores the product of some vectors, and changes the first.
func (g *generator) storeProduct(to address, x vector, others ...vector) {
	for _, other := range others {
		g.binary(multiply, x, x, other)
	}
	g.store(to, x)
}

func (g *generator) geluGradient() {
	g.eachRow([]string{"dy", "x"}, func(w walk) {
		w.eachVector("dy x", func(at []address) {
			slope := g.loaded(at[1])
			g.geluSlope(slope)
			g.storeProduct(at[0], slope, g.loaded(at[0]))
		})
	})
}

func (g *generator) layerNormGradient() {
	columns, padding := g.widths()
	g.eachRow([]string{"dy", "x"}, func(w walk) {
		mean, inverse := w.moments(columns, padding)
		shift, stretch := g.constant(0), g.constant(0)
		w.eachVector("dy x weight dWeight dBias", func(at []address) {
			dy, standard := g.loaded(at[0]), g.standardised(at[1], mean, inverse)
			dWeight, dBias := g.loaded(at[3]), g.loaded(at[4])
			g.multiplyAdd(dWeight, dy, standard)
			g.store(at[3], dWeight)
			g.binary(add, dBias, dBias, dy)
			g.store(at[4], dBias)
			g.storeProduct(at[0], dy, g.loaded(at[2]))
			g.binary(add, shift, shift, dy)
			g.multiplyAdd(stretch, dy, standard)
		})
		for _, sum := range []vector{shift, stretch} {
			g.acrossLanes(add, sum)
			g.binary(divide, sum, sum, columns)
		}
		w.eachVector("dy x", func(at []address) {
			dy, standard := g.loaded(at[0]), g.standardised(at[1], mean, inverse)
			g.binary(subtract, dy, dy, shift)
			g.binary(multiply, standard, standard, stretch)
			g.binary(subtract, dy, dy, standard)
			g.storeProduct(at[0], dy, inverse)
		})
	})
}

func (g *generator) softmaxGradient() {
	scale := g.floatArgument("scale")
	g.eachRow([]string{"dy", "y"}, func(w walk) {
		mean := w.dot("dy", "y")
		w.eachVector("dy y", func(at []address) {
			dy := g.loaded(at[0])
			g.binary(subtract, dy, dy, mean)
			g.storeProduct(at[0], dy, g.loaded(at[1]), scale)
		})
	})
}

// phiGradient compares the bits of positive numbers, which are in the numbers' own order.
func (g *generator) phiGradient() {
	floor := g.constant(kernel.PhiFloor)
	g.eachRow([]string{"dy", "y"}, func(w walk) {
		w.eachVector("dy y", func(at []address) {
			dy := g.loaded(at[0])
			g.keepAbove(dy, g.loaded(at[1]), floor)
			g.store(at[0], dy)
		})
	})
}

// oneMinus returns one less the product of some vectors, as a new vector.
func (g *generator) oneMinus(factors ...vector) vector {
	rest := g.constant(-1)
	for _, factor := range factors {
		g.binary(multiply, rest, rest, factor)
	}
	g.withConstant(add, rest, 1)
	return rest
}

func (g *generator) lstmGradient() {
	g.eachRow([]string{"dCell"}, func(w walk) {
		w.eachVector("dCell dHidden before input forget candidate output", func(at []address) {
			dCell, dHidden, before := g.loaded(at[0]), g.loaded(at[1]), g.loaded(at[2])
			input, forget, candidate, output := g.gates(at[3:])
			squashed := g.newVector()
			g.binary(multiply, squashed, forget, before)
			g.multiplyAdd(squashed, input, candidate)
			g.tanh(squashed)

			g.binary(multiply, dHidden, dHidden, output)
			g.multiplyAdd(dCell, dHidden, g.oneMinus(squashed, squashed))
			g.storeProduct(at[3], g.oneMinus(input), input, candidate, dCell)
			g.storeProduct(at[4], g.oneMinus(forget), forget, before, dCell)
			g.storeProduct(at[5], g.oneMinus(candidate, candidate), input, dCell)
			g.storeProduct(at[6], g.oneMinus(output), squashed, dHidden)
			g.storeProduct(at[0], dCell, forget)
		})
	})
}
