package main

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

// tile is the sums of a product's tile: a vector register for each run of columns, in each row.
type tile [][]vector

// tiles writes a kernel for each size of tile, and returns the literal that lists them.
func (g *generator) tiles(prefix string, signature reflect.Type, body func(tile)) string {
	var list strings.Builder
	for groups := 1; groups <= g.tileGroups; groups++ {
		list.WriteString("{\n")
		for rows := 1; rows <= g.tileRows; rows++ {
			name := fmt.Sprintf("%s%dx%d", prefix, rows, groups*kernel.Group)
			name = g.function(name, signature, []string{"t"}, func() {
				sums := make(tile, rows)
				for i := range sums {
					for range groups * kernel.Group / g.lanes {
						sums[i] = append(sums[i], g.newVector())
					}
				}
				body(sums)
			})
			list.WriteString(name + ",\n")
		}
		list.WriteString("},\n")
	}
	return fmt.Sprintf("[][]%s{\n%s}", strings.ReplaceAll(signature.String(), "kernel.", ""), &list)
}

// eachSum calls f for each of a tile's sums, with its column's offset from a row's start in bytes.
// After each row it calls next.
func (g *generator) eachSum(sums tile, f func(sum vector, offset int), next func()) {
	for _, row := range sums {
		for j, sum := range row {
			g.scoped(func() { f(sum, j*g.lanes*floatBytes) })
		}
		next()
	}
}

// inMemory calls f with each sum and its place in a matrix, whose start and stride are arguments.
func (g *generator) inMemory(sums tile, start, stride string, f func(sum vector, place address)) {
	g.scoped(func() {
		row, bytes := g.argument(start), g.argument(stride)
		g.eachSum(sums, func(sum vector, offset int) { f(sum, at(row, offset)) }, func() { g.addRegister(row, bytes) })
	})
}

// rowsOfA returns the address of each row of the left factor, and the pointers that they depend on.
func (g *generator) rowsOfA(rows int) (addresses []address, pointers []register) {
	perPointer := 1
	if g.indexed {
		perPointer = 3
	}
	stride := g.argument("t_ARowStride")
	pointers = []register{g.argument("t_A")}
	for row := range rows {
		if row > 0 && row%perPointer == 0 {
			next := g.copyOf(pointers[len(pointers)-1])
			for range perPointer {
				g.addRegister(next, stride)
			}
			pointers = append(pointers, next)
		}
		place := address{base: pointers[len(pointers)-1]}
		if row%perPointer > 0 {
			place.index, place.scale = stride, row%perPointer
		}
		addresses = append(addresses, place)
	}
	return addresses, pointers
}

// steps says how the kinds of product differ in their inner loop.
type steps struct {
	// loadB reads run j of the columns.
	loadB       func(dst vector, b register, j int)
	multiplyAdd func(sum, a, b vector)
	// halves, if set, has a function for each value of a word that leaves only that one in a vector.
	halves []func(vector)
	// advanceA and advanceB move a pointer one step into the depth.
	advanceA, advanceB func(pointer register)
}

// overDepth writes the inner loop: a row of B, times one word from each row of A.
func (g *generator) overDepth(sums tile, s steps) {
	if s.halves == nil {
		s.halves = []func(vector){func(vector) {}}
	}
	a, pointers := g.rowsOfA(len(sums))
	b := g.argument("t_B")
	ahead, aheadStep := g.argument("t_Prefetch"), g.argument("t_PrefetchStep")
	depth := g.argument("t_Depth")
	takeSteps := func(count int) {
		g.prefetch(at(ahead, 0))
		for range count {
			for _, keepHalf := range s.halves {
				g.scoped(func() { g.addOuterProduct(sums, a, b, s, keepHalf) })
			}
			for _, pointer := range pointers {
				s.advanceA(pointer)
			}
			s.advanceB(b)
		}
		g.addRegister(ahead, aheadStep)
	}
	// Only the tallest tiles are unrolled, since they do nearly all of the work.
	if g.unrollBits > 0 && len(sums) >= g.tileRows-1 {
		unrolled := 1 << g.unrollBits
		g.shiftLeft(aheadStep, g.unrollBits)
		g.addConstant(depth, 1-unrolled)
		g.loopIfAny(depth, unrolled, func() { takeSteps(unrolled) })
		g.addConstant(depth, unrolled-1)
	}
	g.loopIfAny(depth, 1, func() { takeSteps(1) })
}

func (g *generator) addOuterProduct(sums tile, a []address, b register, s steps, keepHalf func(vector)) {
	var columns []vector
	for j := range sums[0] {
		columns = append(columns, g.newVector())
		s.loadB(columns[j], b, j)
		keepHalf(columns[j])
	}
	value := g.newVector()
	for i, row := range sums {
		g.broadcast(value, a[i])
		keepHalf(value)
		for j, sum := range row {
			g.scoped(func() { s.multiplyAdd(sum, value, columns[j]) })
		}
	}
}

// products writes those in float32 and in bfloat16. Without an instruction for pairs, a word is taken in two steps.
func (g *generator) products() {
	g.product("float", false, func() steps { return steps{multiplyAdd: g.multiplyAdd} })
	g.product("bf16", true, func() steps {
		if g.addPairs != nil {
			return steps{multiplyAdd: func(sum, a, b vector) { g.addPairs(g, sum, a, b) }}
		}
		highHalf := g.bits(kernel.HighHalf)
		return steps{multiplyAdd: g.multiplyAdd, halves: []func(vector){
			func(x vector) { g.shift(shiftUp, x, x, 16) },
			func(x vector) { g.binary(and, x, x, highHalf) },
		}}
	})
}

func (g *generator) product(name string, paired bool, arithmetic func() steps) {
	tiles := g.tiles(name, reflect.TypeFor[func(kernel.Tile)](), func(sums tile) {
		s := arithmetic()
		s.loadB = func(dst vector, b register, j int) { g.load(dst, at(b, j*g.lanes*floatBytes)) }
		g.eachTile("A B C Start Prefetch", func() { g.tile(sums, s) })
	})
	const declaration = "var %s%s = Product{\ntiles: %s,\nrowwise: &rowwise%[2]s,\npaired: %[4]t,\n}\n"
	g.declare(declaration, name, g.name, tiles, paired)
}

func (g *generator) tile(sums tile, s steps) {
	g.inMemory(sums, "t_Start", "t_StartStride", g.load)
	g.prefetchNextC(sums)
	g.scoped(func() {
		aStride, bStride := g.argument("t_AColumnStride"), g.argument("t_BStride")
		s.advanceA = func(a register) { g.addRegister(a, aStride) }
		s.advanceB = func(b register) { g.addRegister(b, bStride) }
		g.overDepth(sums, s)
	})
	g.inMemory(sums, "t_C", "t_CStride", func(sum vector, place address) { g.store(place, sum) })
}

func (g *generator) prefetchNextC(sums tile) {
	const lineBytes = 64
	g.scoped(func() {
		row, stride := g.argument("t_C"), g.argument("t_CStride")
		g.addRegister(row, g.argument("t_NextC"))
		g.eachSum(sums, func(_ vector, offset int) {
			if offset%lineBytes == 0 {
				g.prefetch(at(row, offset))
			}
		}, func() { g.addRegister(row, stride) })
	})
}

// eachTile repeats body for each tile of a call. There are too few registers for the pointers that move from one to
// the next, so it changes the arguments themselves.
func (g *generator) eachTile(pointers string, body func()) {
	g.loop(g.argument("t_Count"), 1, func() {
		g.scoped(body)
		for _, name := range strings.Fields(pointers) {
			g.scoped(func() {
				pointer := g.argument("t_" + name)
				g.addRegister(pointer, g.argument("t_Next"+name))
				g.storeArgument("t_"+name, pointer)
			})
		}
	})
}

func (g *generator) int8Product() {
	signature := reflect.TypeFor[func(kernel.Levels, kernel.Matrix)]()
	quantize := g.function("quantize", signature, []string{"dst", "x"}, g.quantize)
	tiles := g.tiles("levels", reflect.TypeFor[func(kernel.Int8Tile)](), func(sums tile) {
		g.eachTile("A C RowSteps Prefetch", func() { g.int8Tile(sums) })
	})
	g.declare("var int8%s = Int8Product{\ntiles: %s,\nquantize: %s,\nperWord: %d,\noffset: %d,\n}\n",
		g.name, tiles, quantize, g.levelsPerWord, g.levelOffset)
}

// storeScaled turns the sums of levels back into numbers, and adds the bias.
func (g *generator) storeScaled(sums tile) {
	c, stride := g.argument("t_C"), g.argument("t_CStride")
	rowStep, columnSteps, bias := g.argument("t_RowSteps"), g.argument("t_ColumnSteps"), g.argument("t_Bias")
	g.eachSum(sums, func(sum vector, offset int) {
		step := g.newVector()
		g.broadcast(step, at(rowStep, 0))
		g.binary(multiply, step, step, g.loaded(at(columnSteps, offset)))
		g.unary(toFloat, sum, sum)
		result := g.loaded(at(bias, offset))
		g.multiplyAdd(result, sum, step)
		g.store(at(c, offset), result)
	}, func() {
		g.addRegister(c, stride)
		g.addConstant(rowStep, floatBytes)
	})
}

func (g *generator) int8Tile(sums tile) {
	g.scoped(func() {
		offsets := g.argument("t_Offsets")
		g.eachSum(sums, func(sum vector, offset int) { g.load(sum, at(offsets, offset)) }, func() {})
	})
	g.prefetchNextC(sums)
	runBytes := g.lanes * g.levelsPerWord
	g.scoped(func() {
		g.overDepth(sums, steps{
			loadB:       func(dst vector, b register, j int) { g.loadLevels(dst, at(b, j*runBytes)) },
			multiplyAdd: func(sum, a, b vector) { g.addDots(sum, a, b, g.newVector()) },
			advanceA:    func(a register) { g.addConstant(a, floatBytes) },
			advanceB:    func(b register) { g.addConstant(b, len(sums[0])*runBytes) },
		})
	})
	g.storeScaled(sums)
}
