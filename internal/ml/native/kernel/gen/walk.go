package main

import (
	"strings"

	"github.com/edscore-go/edscore/internal/ml/native/kernel"
)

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

// fold combines a term for each vector of the current row, and returns the result in every lane of a new vector.
// Each vector of a group has a total of its own, so that one addition need not wait for another.
func (w walk) fold(op operation, start float32, operands string, include func(total vector, at []address)) vector {
	totals := []vector{w.constant(start)}
	w.scoped(func() {
		for range kernel.Group/w.lanes - 1 {
			totals = append(totals, w.constant(start))
		}
		w.eachVector(operands, func(at []address) { include(totals[at[0].offset/floatBytes/w.lanes], at) })
		for _, total := range totals[1:] {
			w.binary(op, totals[0], totals[0], total)
		}
	})
	w.acrossLanes(op, totals[0])
	return totals[0]
}

// dot returns the product of the current rows of two matrices.
func (w walk) dot(x, y string) vector {
	return w.fold(add, 0, x+" "+y, func(sum vector, at []address) {
		w.multiplyAdd(sum, w.loaded(at[0]), w.loaded(at[1]))
	})
}
