package main

import "github.com/edscore-go/edscore/internal/ml/native/kernel"

func (g *generator) dropout() {
	rowStart, rowStep := g.floatArgument("mask_First"), g.floatArgument("mask_RowStep")
	g.scoped(func() { g.binary(addInts, rowStart, rowStart, g.loaded(at(g.argument("mask_Lanes_base"), 0))) })
	key, threshold := g.floatArgument("mask_Key"), g.floatArgument("mask_Threshold")
	scale := g.floatArgument("mask_Scale")
	step, stir1, stir2 := g.bits(uint32(g.lanes)*kernel.Spread), g.bits(kernel.Stir1), g.bits(kernel.Stir2)
	g.eachRow([]string{"dst", "x"}, func(w walk) {
		number := g.newVector()
		g.binary(and, number, rowStart, rowStart)
		w.eachVector("dst x", func(at []address) {
			hash, shifted := g.newVector(), g.newVector()
			g.shift(shiftDown, hash, number, 16)
			g.binary(exclusiveOr, hash, hash, number)
			g.binary(exclusiveOr, hash, hash, key)
			g.binary(multiplyInts, hash, hash, stir1)
			g.shift(shiftDown, shifted, hash, 13)
			g.binary(exclusiveOr, hash, hash, shifted)
			g.binary(multiplyInts, hash, hash, stir2)
			g.shift(shiftDown, hash, hash, 1)
			x := g.loaded(at[1])
			g.binary(multiply, x, x, scale)
			g.keepAbove(x, hash, threshold)
			g.store(at[0], x)
			g.binary(addInts, number, number, step)
		})
		g.binary(addInts, rowStart, rowStart, rowStep)
	})
}

func (g *generator) adam() {
	step := map[string]vector{}
	for _, name := range []string{"Scale", "Keep", "Beta1", "Beta2", "Rest1", "Rest2", "Rate", "Epsilon"} {
		step[name] = g.floatArgument("step_" + name)
	}
	coarse, leastSecond := g.constant(kernel.Coarse), g.constant(kernel.LeastSecond)
	g.eachRow([]string{"weight", "first", "second", "gradient"}, func(w walk) {
		w.eachVector("weight first second gradient", func(at []address) {
			weight, first, second, gradient := g.loaded(at[0]), g.loaded(at[1]), g.loaded(at[2]), g.loaded(at[3])
			g.binary(multiply, gradient, gradient, step["Scale"])
			g.binary(multiply, first, first, step["Beta1"])
			g.multiplyAdd(first, gradient, step["Rest1"])
			g.binary(add, first, first, coarse)
			g.binary(subtract, first, first, coarse)
			g.store(at[1], first)

			g.binary(multiply, gradient, gradient, gradient)
			g.binary(multiply, second, second, step["Beta2"])
			g.multiplyAdd(second, gradient, step["Rest2"])
			g.binary(maximum, second, second, leastSecond)
			g.store(at[2], second)

			g.unary(squareRoot, second, second)
			g.binary(add, second, second, step["Epsilon"])
			g.binary(multiply, first, first, step["Rate"])
			g.binary(divide, first, first, second)
			g.binary(multiply, weight, weight, step["Keep"])
			g.binary(subtract, weight, weight, first)
			g.store(at[0], weight)
		})
	})
}
